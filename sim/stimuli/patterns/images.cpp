// Photographs and films from the user's files.

#include "sim/core/memory.hpp"
#include "sim/formats/images/image.hpp"
#include "sim/stimuli/patterns/kinds.hpp"
#include "sim/stimuli/patterns/pictures.hpp"

namespace cortimap {
namespace {

/// Sorts as the name does, but with each run of digits as a number.
std::string natural_key(const Path& file) {
  constexpr std::size_t width = 40;
  std::string key;
  std::size_t digits = 0;
  for (const char letter : lower_case(file.string()) + '/') {
    const bool is_digit = letter >= '0' && letter <= '9';
    if (!is_digit && digits > 0)
      key.insert(key.size() - digits, width - std::min(digits, width), '0');
    digits = is_digit ? digits + 1 : 0;
    key += letter;
  }
  return key;
}

std::vector<Path> images_in(const Path& folder) {
  std::vector<Path> files = files_under(folder);
  std::erase_if(files, [](const Path& file) { return !is_named_as_image(file); });
  if (files.empty()) throw Error("{}: holds no PNG, JPEG or PGM image", folder.string());
  std::ranges::stable_sort(files, {}, natural_key);
  return files;
}

/// Levels above 1, such as a camera's bytes, are divided by the largest.
std::vector<Matrix> frames_of_array(const Path& path) {
  Table table = read_table(path);
  if (table.image.size() != 2 || !table.sample_shape.empty())
    throw Error("{}: is neither a folder of images nor an array (frame, y, x)", path.string());
  std::vector<float>& levels = table.values.values;
  if (!std::ranges::all_of(levels, [](float level) { return level >= 0; }))
    throw Error("{}: has a negative or missing pixel", path.string());
  const float white = std::max(1.0F, std::ranges::max(levels));
  for (float& level : levels) level /= white;
  std::vector<Matrix> frames(table.values.rows);
  for (Index i = 0; i < table.values.rows; ++i)
    frames[i] = {table.image.back().size, table.values.rows_from(i, 1).values};
  return frames;
}

struct PictureFiles : PicturePattern::Parameters {
  double zoom = 1;
  std::optional<double> size;

  void declare(const Schema& schema) {
    PicturePattern::Parameters::declare(schema);
    schema.add("zoom", zoom, Range::above(0).at_most(16), "Receptors per pixel of an image.");
    schema.add("size", size, Range::above(0).at_most(1e6),
               "How wide each picture is drawn, in units of length, whatever its pixels.");
    schema.applies_only(!size, {"zoom"}, "size", "without a size");
  }

  /// At the density of the canvas, and through any goggles. `key` is what named the file.
  Matrix prepared(const Matrix& picture, const InputSheet& canvas, const Path& path,
                  const std::string& key) const {
    const double factor =
        size ? *size * canvas.density / static_cast<double>(picture.columns) : zoom;
    const Index rows = std::lround(factor * static_cast<double>(picture.rows));
    const Index columns = std::lround(factor * static_cast<double>(picture.columns));
    if (rows < std::max<Index>(canvas.rows, 2) || columns < std::max<Index>(canvas.columns, 2)) {
      throw ParameterError(
          key, "has {}, which at {} x {} is smaller than the retina of {} x {}; raise stimulus.{}",
          path.string(), columns, rows, canvas.columns, canvas.rows, size ? "size" : "zoom");
    }
    require_memory(3 * sizeof(float) * static_cast<double>(rows) * static_cast<double>(columns),
                   path.string());
    return goggles.blurred(resampled(picture, rows, columns), canvas.density, scene);
  }

  /// The pictures in an image, a folder or, for a film, an array.
  std::shared_ptr<const std::vector<Matrix>> load(const Path& path, InputSheet::Colour colour,
                                                  const InputSheet& canvas,
                                                  Context& context) const {
    const std::string key = scene.is_film ? "stimulus.path" : "stimulus.paths";
    const std::string recipe = fmt::format(
        "pictures {} {} {} {} {} {} {} {} {} {} {}", key, static_cast<int>(colour), zoom,
        size.value_or(0), canvas.rows, canvas.columns, canvas.density, goggles.blur,
        goggles.blur_across, goggles.degrees, scene.orientation_degrees.value_or(0));
    return context.load<std::vector<Matrix>>(path, recipe, [&] {
      if (scene.is_film && !is_directory(path)) {
        std::vector<Matrix> frames = frames_of_array(path);
        for (Matrix& frame : frames) frame = prepared(frame, canvas, path, key);
        return frames;
      }
      const std::vector<Path> files = is_directory(path) ? images_in(path) : std::vector{path};
      std::vector<Matrix> pictures(files.size());
      for (std::size_t i = 0; i < files.size(); ++i) {
        pictures[i] = prepared(read_image(files[i], static_cast<ImageChannel>(colour)), canvas,
                               files[i], key);
        if (scene.is_film &&
            (pictures[i].rows != pictures[0].rows || pictures[i].columns != pictures[0].columns))
          throw Error("{}: is not the size of the first frame, {}", files[i].string(),
                      files[0].filename().string());
      }
      return pictures;
    });
  }
};

class Images : public PicturePattern {
 public:
  struct Parameters : PictureFiles {
    std::vector<Path> paths;

    void declare(const Schema& schema) {
      schema.add("paths", paths,
                 "PNG, JPEG or PGM files, or folders of them. Each stimulus is a patch from a "
                 "random place in one.");
      PictureFiles::declare(schema);
    }
  };

  Images(const Parameters& parameters, Context& context) : PicturePattern(parameters, context) {
    if (parameters.paths.empty()) throw ParameterError("stimulus.paths", "names no image");
    for (const Path& path : parameters.paths) {
      for (const InputSheet::Colour colour : colours()) {
        const auto pictures = parameters.load(path, colour, canvas(), context);
        for (const Matrix& picture : *pictures) add_picture(colour, {pictures, &picture});
      }
    }
  }
};

class Film : public Images {
 public:
  struct Parameters : PictureFiles {
    Path path;
    std::optional<Index> frames;

    void declare(const Schema& schema) {
      schema.add("path", path,
                 "A folder of images, in the order of the numbers in their names, or an array "
                 "(frame, y, x).");
      schema.add("frames", frames, Range::at_least(1),
                 "The length of a clip, which starts at a random frame and shows one place. "
                 "Without it, a clip is the whole film.");
      scene.is_film = true;
      scene.orientation_degrees = 0;
      PictureFiles::declare(schema);
    }
  };

  Film(const Parameters& parameters, Context& context)
      : Images(as_images(parameters, context), context) {}

 private:
  static Images::Parameters as_images(const Parameters& film, Context& context) {
    if (film.path.empty()) throw ParameterError("stimulus.path", "names no film");
    Images::Parameters images{film, {film.path}};
    const std::vector<InputSheet> inputs = sheets_of(context.surface.value_or(InputSpace{}));
    if (inputs.empty()) return images;  // which a pattern refuses
    const Index length =
        std::ssize(*film.load(film.path, inputs.front().colour, covering(inputs), context));
    images.scene.frames = film.frames.value_or(length);
    if (images.scene.frames > length)
      throw ParameterError("stimulus.frames", "is more than the film's {} frames", length);
    return images;
  }
};

}  // namespace

Kind<Pattern> images_pattern() {
  return Kind<Pattern>::of<Images>("images", "Patches of photographs");
}

Kind<Pattern> film_pattern() {
  return Kind<Pattern>::of<Film>("film", "Clips of a film, from a folder of frames or an array");
}

}  // namespace cortimap
