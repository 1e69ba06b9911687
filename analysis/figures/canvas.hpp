#pragma once

#include <functional>
#include <span>
#include <string>

#include "analysis/figures/raster.hpp"

namespace cortimap::drawing {

// Lengths on a canvas are in points, from its top left corner.
inline constexpr double pt_per_inch = 72;
inline constexpr double pt_per_mm = pt_per_inch / 25.4;

struct Point {
  double x = 0;
  double y = 0;
};

struct Size {
  double width = 0;
  double height = 0;
};

struct Box {
  double left = 0;
  double top = 0;
  double width = 0;
  double height = 0;

  double right() const { return left + width; }
  double bottom() const { return top + height; }
  Point centre() const { return {left + width / 2, top + height / 2}; }
  Box grown(double by) const { return {left - by, top - by, width + 2 * by, height + 2 * by}; }
  bool overlaps(const Box& other) const {
    return left < other.right() && other.left < right() && top < other.bottom() &&
           other.top < bottom();
  }
};

/// Plain text, never markup. Its lines are centred.
struct Text {
  std::string words;
  double size_pt = 0;
  double wrap_at = 0;  ///< the greatest width, or 0 for any
  bool is_bold = false;

  /// Zero where there are no words.
  Size size() const;
};

/// While it lives, this thread's text is in that family, unless the name is empty. Throws if it is
/// not installed.
class UsingFont {
 public:
  explicit UsingFont(const std::string& family);
  ~UsingFont();
  UsingFont(const UsingFont&) = delete;
  UsingFont& operator=(const UsingFont&) = delete;

 private:
  std::string before_;
};

/// With U+FFFD in place of each byte that is not UTF-8.
std::string valid_utf8(const std::string& text);

struct Pen {
  Colour colour = ink;
  double width = 0.5;
  bool is_dashed = false;
};

enum class Medium {
  draft,  ///< pixels, quickly: for the frames of a report
  pixels,
  vectors,
};

/// The few things that figures are drawn with, on any of Cairo's surfaces.
class Canvas {
 public:
  using Painter = std::function<void(Canvas&)>;
  /// The part `window` of what `paint` draws.
  static Raster raster(const Box& window, double dpi, Medium medium, const Painter& paint);
  /// Its text is text, which an editor can change, and lies over all else.
  static std::string svg(Size size, const Painter& paint);
  static std::string pdf(Size size, const Painter& paint);

  Medium medium() const { return medium_; }
  /// The pixels that an image needs to look sharp in `box`.
  Size pixels_in(const Box& box) const;

  void fill(const Box& box, Colour colour, double opacity = 1);
  void fill(std::span<const Point> outline, Colour colour, double opacity = 1);
  /// Breaks at points that are not finite.
  void stroke(std::span<const Point> path, const Pen& pen);
  void dots(std::span<const Point> centres, std::span<const Colour> colours, double radius,
            double opacity);
  void image(const Raster& raster, const Box& box);
  void text(const Text& text, Point top_left, Colour colour = ink);
  /// Reads upward.
  void turned_text(const Text& text, Point bottom_left);
  void clipped(const Box& box, const std::function<void()>& paint);
  void shifted(Point by, const std::function<void()>& paint);

 private:
  struct Context;
  Canvas(Context& context, Medium medium) : context_(context), medium_(medium) {}
  Box on_whole_pixels(const Box& box) const;

  Context& context_;
  Medium medium_;
};

}  // namespace cortimap::drawing
