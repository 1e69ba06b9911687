#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "sim/config/kind.hpp"
#include "sim/data/input_files.hpp"
#include "sim/stimuli/input_sheets.hpp"
#include "sim/stimuli/patterns/scene.hpp"

namespace cortimap {

/// A kind of picture, for any sheets of receptors. A kind paints one item on one sheet; this class
/// adds the others, the colour and the noise. One object serves one thread.
class Pattern {
 public:
  /// It is drawn on the context's surface.
  Pattern(Scene scene, const Context& context);
  virtual ~Pattern() = default;

  const Scene& scene() const { return scene_; }
  const InputSpace& surface() const { return surface_; }
  const std::vector<InputSheet>& sheets() const { return sheets_; }

  /// One stimulus, as `scene` says. A moving pattern is shown `time` steps after the middle of its
  /// path; its noise is drawn from `noise`, if that is given.
  void draw(const Scene& scene, RandomStream& random, std::span<float> stimulus, double time = 0,
            RandomStream* noise = nullptr) const;

 protected:
  /// What one sheet is to see.
  struct View {
    const Scene& scene;
    const InputSheet& sheet;
    double time;
    double disparity;
  };
  struct Item {
    double x;  ///< before it is shifted
    double y;
    double cosine;  ///< of its orientation
    double sine;
    double phase;
    double shift_x;  ///< by motion and disparity
    double shift_y;
  };

  /// The image has the ground, with the items before this one. The sheets that share an item get
  /// the same draws, so what is drawn must not depend on the sheet.
  virtual void paint(const View& view, RandomStream& random, std::span<float> image) const = 0;
  /// On a dark ground the brightest item shows, and on any other the items add.
  virtual float ground() const { return 0; }

  /// A sheet that covers all, as finely as any.
  const InputSheet& canvas() const { return canvas_; }

  /// Draws what the scene leaves open. The item looks the same after turning by `period`.
  static Item place(const View& view, RandomStream& random, double period = std::numbers::pi);

  /// For a window that stays where it is, while what is seen through it moves.
  static Item unmoved(const View& view, Item item);

  /// The x of each column, and the y of each row, less those of a point; the short way round.
  std::vector<double> xs_from(const View& view, double x) const;
  std::vector<double> ys_from(const View& view, double y) const;
  /// A pattern that fills a periodic surface must break somewhere. At a fixed place, that would
  /// teach the units there a false edge. Gives the point opposite that seam.
  std::pair<double, double> unbroken_centre(const Scene& scene, RandomStream& random) const;

  /// Calls `change(pixel, along, across)`, with distances from the item's centre.
  template <class Change>
  void each_pixel(const View& view, const Item& item, std::span<float> image,
                  const Change& change) const {
    const std::vector<double> xs = xs_from(view, item.x + item.shift_x);
    auto pixel = image.begin();
    for (const double y : ys_from(view, item.y + item.shift_y)) {
      for (const double x : xs)
        change(*pixel++, x * item.cosine + y * item.sine, y * item.cosine - x * item.sine);
    }
  }
  /// Raises each pixel to the contrast times `brightness(along, across)`.
  template <class Brightness>
  void brighten(const View& view, const Item& item, std::span<float> image,
                const Brightness& brightness) const {
    each_pixel(view, item, image, [&](float& pixel, double along, double across) {
      pixel = std::max(pixel, static_cast<float>(view.scene.contrast * brightness(along, across)));
    });
  }

 private:
  std::span<float> part(std::span<float> stimulus, std::size_t sheet) const;
  void draw_item(const Scene& scene, RandomStream& random, std::span<float> stimulus,
                 double time) const;
  void paint_with_gain(const View& view, double gain, RandomStream& random,
                       std::span<float> image) const;
  void combine_eyes(const Scene& scene, std::span<float> stimulus) const;

  Scene scene_;
  InputSpace surface_;
  std::vector<InputSheet> sheets_;
  InputSheet canvas_;
  std::vector<Index> first_receptors_;          ///< by sheet
  std::vector<std::vector<std::size_t>> eyes_;  ///< the sheets of each; twins have the same rank
};

/// exp(-q / 2). Below a ten-millionth it is left at zero, where projections skip it.
inline double cut_gaussian(double q) { return q < 32 ? std::exp(-q / 2) : 0; }

/// The share of a bright colour that a sheet sees, by the hexagon of hue, saturation and value.
double tint(InputSheet::Colour colour, double hue_degrees, double saturation);

/// The catalogue of patterns. Each is also a `stimulus.kind`.
std::vector<Kind<Pattern>>& pattern_kinds();

/// The pattern of that name, with its defaults.
std::unique_ptr<Pattern> plain_pattern(const std::string& name, const InputSpace& surface);

/// A pattern at each step.
class PatternStimulus : public Stimulus {
 public:
  PatternStimulus(std::unique_ptr<Pattern> pattern, Seed seed)
      : Stimulus(pattern->surface()), pattern_(std::move(pattern)), seed_(seed) {}

  void fill(Step first, Matrix& stimuli) const override;
  Table sample(Index count, Purpose purpose) const override;

 private:
  std::unique_ptr<Pattern> pattern_;
  Seed seed_;
};

}  // namespace cortimap
