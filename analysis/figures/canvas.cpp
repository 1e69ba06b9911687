#include "analysis/figures/canvas.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <mutex>
#include <numbers>
#include <optional>

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <fontconfig/fontconfig.h>
#include <pango/pangocairo.h>

#include "sim/core/error.hpp"
#include "sim/core/installation.hpp"
#include "sim/core/memory.hpp"
#include "sim/core/text.hpp"

namespace cortimap::drawing {
namespace {

template <class Object, auto release>
using Owned = std::unique_ptr<Object, std::integral_constant<decltype(release), release>>;
using Surface = Owned<cairo_surface_t, cairo_surface_destroy>;
using OwnedLayout = Owned<PangoLayout, g_object_unref>;

/// The self-contained wheel has a fontconfig of its own, for which the system's settings may be
/// missing or too new. So it alone ships settings and fonts.
void use_shipped_fonts() {
  const Path settings = shipped_folder() / "fonts" / "fonts.conf";
  if (!exists(settings)) return;
  const Owned<FcConfig, FcConfigDestroy> config(FcConfigCreate());
  FcConfigParseAndLoad(config.get(), reinterpret_cast<const FcChar8*>(settings.c_str()), FcTrue);
  FcConfigSetCurrent(config.get());
}

/// Without hinting, text has the same size at every resolution, so one layout serves all formats.
OwnedLayout new_layout() {
  static std::once_flag once;
  std::call_once(once, use_shipped_fonts);
  const Owned<PangoContext, g_object_unref> context(
      pango_font_map_create_context(pango_cairo_font_map_get_default()));
  const Owned<cairo_font_options_t, cairo_font_options_destroy> options(
      cairo_font_options_create());
  cairo_font_options_set_hint_style(options.get(), CAIRO_HINT_STYLE_NONE);
  cairo_font_options_set_hint_metrics(options.get(), CAIRO_HINT_METRICS_OFF);
  cairo_font_options_set_antialias(options.get(), CAIRO_ANTIALIAS_GRAY);
  pango_cairo_context_set_font_options(context.get(), options.get());
  pango_context_set_round_glyph_positions(context.get(), 0);
  pango_context_set_language(context.get(), pango_language_from_string("en"));
  OwnedLayout layout(pango_layout_new(context.get()));
  pango_layout_set_wrap(layout.get(), PANGO_WRAP_WORD_CHAR);
  pango_layout_set_alignment(layout.get(), PANGO_ALIGN_CENTER);
  return layout;
}

struct Typeset {
  PangoLayout* layout;  ///< valid until this thread sets the next text
  Box extent;
};

thread_local std::string font_family = "DejaVu Sans";

const OwnedLayout& own_layout() {
  thread_local const OwnedLayout layout = new_layout();
  return layout;
}

Typeset typeset(const Text& text) {
  const OwnedLayout& layout = own_layout();
  const Owned<PangoFontDescription, pango_font_description_free> font(pango_font_description_new());
  pango_font_description_set_family(font.get(), (font_family + ",sans-serif").c_str());
  pango_font_description_set_weight(font.get(),
                                    text.is_bold ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL);
  pango_font_description_set_absolute_size(font.get(), text.size_pt * PANGO_SCALE);
  pango_layout_set_font_description(layout.get(), font.get());
  pango_layout_set_width(layout.get(),
                         text.wrap_at > 0 ? pango_units_from_double(text.wrap_at) : -1);
  pango_layout_set_text(layout.get(), valid_utf8(text.words).c_str(), -1);
  PangoRectangle extent{};
  pango_layout_get_extents(layout.get(), nullptr, &extent);
  return {layout.get(),
          {pango_units_to_double(extent.x), pango_units_to_double(extent.y),
           pango_units_to_double(extent.width), pango_units_to_double(extent.height)}};
}

void check(cairo_status_t status) {
  if (status != CAIRO_STATUS_SUCCESS)
    throw RunError("cannot draw: {}", cairo_status_to_string(status));
}

cairo_status_t append_to_string(void* bytes, const unsigned char* data, unsigned size) {
  static_cast<std::string*>(bytes)->append(reinterpret_cast<const char*>(data), size);
  return CAIRO_STATUS_SUCCESS;
}

bool is_finite(Point point) { return std::isfinite(point.x) && std::isfinite(point.y); }

std::string as_xml(std::string_view text) {
  std::string plain(text);
  std::ranges::replace_if(plain, [](unsigned char c) { return c < ' '; }, ' ');  // XML has none
  return Owned<char, g_free>(g_markup_escape_text(plain.c_str(), -1)).get();
}

/// Each line is centred on its own middle, so that it stays in place in another font.
std::string as_svg(const Text& text, Point origin, Colour colour, const cairo_matrix_t& to_page) {
  PangoLayout* layout = typeset(text).layout;
  const std::string_view words = pango_layout_get_text(layout);
  std::string elements;
  const Owned<PangoLayoutIter, pango_layout_iter_free> lines(pango_layout_get_iter(layout));
  do {
    const PangoLayoutLine* line = pango_layout_iter_get_line_readonly(lines.get());
    PangoRectangle extent{};
    pango_layout_iter_get_line_extents(lines.get(), nullptr, &extent);
    Point at{origin.x + pango_units_to_double(extent.x + extent.width / 2),
             origin.y + pango_units_to_double(pango_layout_iter_get_baseline(lines.get()))};
    cairo_matrix_transform_point(&to_page, &at.x, &at.y);
    elements += fmt::format(
        R"svg(<text transform="translate({:.2f} {:.2f}){}" text-anchor="middle" font-family="{}, sans-serif" font-size="{:.4g}"{} fill="#{:06x}">{}</text>)svg"
        "\n",
        at.x, at.y, to_page.yx < -0.5 ? " rotate(-90)" : "", as_xml('\'' + font_family + '\''),
        text.size_pt, text.is_bold ? R"( font-weight="bold")" : "", colour,
        as_xml(trim(words.substr(line->start_index, line->length))));
  } while (pango_layout_iter_next_line(lines.get()) != 0);
  return elements;
}

}  // namespace

UsingFont::UsingFont(const std::string& family) : before_(font_family) {
  if (family.empty() || family == font_family) return;
  PangoFontFamily** families = nullptr;
  int count = 0;
  pango_context_list_families(pango_layout_get_context(own_layout().get()), &families, &count);
  const Owned<PangoFontFamily*, g_free> owner(families);
  std::vector<std::string> names(count);
  std::ranges::transform(std::span(families, count), names.begin(), pango_font_family_get_name);
  const auto found = std::ranges::find(names, lower_case(family),
                                       [](const std::string& name) { return lower_case(name); });
  if (found == names.end())
    throw Error("the font '{}' is not installed{}", family, suggestion(family, names));
  font_family = *found;
}

UsingFont::~UsingFont() { font_family = std::move(before_); }

Size Text::size() const {
  if (words.empty()) return {};
  const Box extent = typeset(*this).extent;
  return {extent.width, extent.height};
}

std::string valid_utf8(const std::string& text) {
  return Owned<char, g_free>(g_utf8_make_valid(text.data(), std::ssize(text))).get();
}

struct Canvas::Context {
  explicit Context(const Surface& surface) : owner(cairo_create(surface.get())) {}
  operator cairo_t*() const { return owner.get(); }

  void use(Colour colour, double opacity = 1) const {
    cairo_set_source_rgba(*this, red(colour) / 255.0, green(colour) / 255.0, blue(colour) / 255.0,
                          opacity);
  }
  void trace(std::span<const Point> path) const {
    for (const Point point : path) {
      if (is_finite(point)) {
        cairo_line_to(*this, point.x, point.y);
      } else {
        cairo_new_sub_path(*this);
      }
    }
  }
  void disc(Point centre, double radius) const {
    cairo_arc(*this, centre.x, centre.y, radius, 0, 2 * std::numbers::pi);
    cairo_fill(*this);
  }
  Point to_pixels(Point point) const {
    cairo_user_to_device(*this, &point.x, &point.y);
    return {std::round(point.x), std::round(point.y)};
  }
  void paint_and_finish(Medium medium, const Painter& paint) {
    cairo_set_line_join(*this,
                        medium == Medium::draft ? CAIRO_LINE_JOIN_BEVEL : CAIRO_LINE_JOIN_ROUND);
    if (medium == Medium::draft) cairo_set_antialias(*this, CAIRO_ANTIALIAS_FAST);
    Canvas canvas(*this, medium);
    paint(canvas);
    check(cairo_status(*this));
    cairo_surface_finish(cairo_get_target(*this));
    check(cairo_surface_status(cairo_get_target(*this)));
  }

  Owned<cairo_t, cairo_destroy> owner;
  double scale = 600 / pt_per_inch;     ///< pixels per point; in vector formats, those of images
  std::optional<std::string> svg_text;  ///< where text is gathered, and not drawn
};

Raster Canvas::raster(const Box& window, double dpi, Medium medium, const Painter& paint) {
  const double scale = dpi / pt_per_inch;
  const double width = std::max(1.0, std::round(window.width * scale));
  const double height = std::max(1.0, std::round(window.height * scale));
  if (std::max(width, height) > 32'000 || width * height > 3e8) {
    throw Error("a picture of {:.0f} x {:.0f} pixels is too large; lower the width or the dpi",
                width, height);
  }
  constexpr double copies = 3;  // an image within it, and the file
  require_memory(copies * sizeof(Colour) * width * height,
                 fmt::format("a picture of {:.0f} x {:.0f} pixels", width, height));
  Raster raster(static_cast<Index>(width), static_cast<Index>(height));
  Context context(Surface(cairo_image_surface_create_for_data(
      reinterpret_cast<unsigned char*>(raster.pixels.data()), CAIRO_FORMAT_RGB24, raster.width,
      raster.height, raster.width * sizeof(Colour))));
  context.scale = scale;
  cairo_scale(context, scale, scale);
  cairo_translate(context, -window.left, -window.top);
  context.paint_and_finish(medium, paint);
  return raster;
}

std::string Canvas::svg(Size size, const Painter& paint) {
  std::string bytes;
  const Surface surface(
      cairo_svg_surface_create_for_stream(append_to_string, &bytes, size.width, size.height));
  cairo_svg_surface_set_document_unit(surface.get(), CAIRO_SVG_UNIT_PT);
  Context context(surface);
  const std::string& text = context.svg_text.emplace();
  context.paint_and_finish(Medium::vectors, paint);
  return bytes.insert(bytes.rfind("</svg>"), text);
}

std::string Canvas::pdf(Size size, const Painter& paint) {
  std::string bytes;
  const Surface surface(
      cairo_pdf_surface_create_for_stream(append_to_string, &bytes, size.width, size.height));
  Context(surface).paint_and_finish(Medium::vectors, paint);
  return bytes;
}

Box Canvas::on_whole_pixels(const Box& box) const {
  if (medium_ == Medium::vectors) return box;
  Point from = context_.to_pixels({box.left, box.top});
  Point to = context_.to_pixels({box.right(), box.bottom()});
  to = {std::max(to.x, from.x + 1), std::max(to.y, from.y + 1)};
  cairo_device_to_user(context_, &from.x, &from.y);
  cairo_device_to_user(context_, &to.x, &to.y);
  return {from.x, from.y, to.x - from.x, to.y - from.y};
}

Size Canvas::pixels_in(const Box& box) const {
  const Box whole = on_whole_pixels(box);
  return {std::round(whole.width * context_.scale), std::round(whole.height * context_.scale)};
}

void Canvas::fill(const Box& box, Colour colour, double opacity) {
  context_.use(colour, opacity);
  cairo_rectangle(context_, box.left, box.top, box.width, box.height);
  cairo_fill(context_);
}

void Canvas::fill(std::span<const Point> outline, Colour colour, double opacity) {
  context_.use(colour, opacity);
  context_.trace(outline);
  cairo_fill(context_);
}

void Canvas::stroke(std::span<const Point> path, const Pen& pen) {
  const double dash = 4 * pen.width;
  context_.use(pen.colour);
  cairo_set_line_width(context_, pen.width);
  cairo_set_dash(context_, &dash, pen.is_dashed ? 1 : 0, 0);
  context_.trace(path);
  cairo_stroke(context_);
}

void Canvas::dots(std::span<const Point> centres, std::span<const Colour> colours, double radius,
                  double opacity) {
  if (medium_ != Medium::draft) {
    for (std::size_t i = 0; i < centres.size(); ++i) {
      context_.use(colours[i], opacity);
      if (is_finite(centres[i])) context_.disc(centres[i], radius);
    }
    return;
  }
  // Stamping one disc on whole pixels is ten times quicker than filling each.
  const double reach = std::ceil(radius * context_.scale);
  const auto side = static_cast<int>(2 * reach);
  const Surface stamp(cairo_image_surface_create(CAIRO_FORMAT_A8, side, side));
  Context(stamp).disc({reach, reach}, radius * context_.scale);
  std::vector<Point> places(centres.size());
  std::ranges::transform(centres, places.begin(), [&](Point p) { return context_.to_pixels(p); });
  cairo_save(context_);
  cairo_identity_matrix(context_);
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (!is_finite(places[i])) continue;
    context_.use(colours[i], opacity);
    cairo_mask_surface(context_, stamp.get(), places[i].x - reach, places[i].y - reach);
  }
  cairo_restore(context_);
}

void Canvas::image(const Raster& raster, const Box& box) {
  // Vector surfaces read an image when they finish, so Cairo must own the pixels.
  const Surface copy(cairo_image_surface_create(CAIRO_FORMAT_RGB24, raster.width, raster.height));
  check(cairo_surface_status(copy.get()));
  std::ranges::transform(raster.pixels,
                         reinterpret_cast<Colour*>(cairo_image_surface_get_data(copy.get())),
                         [](Colour colour) { return colour | 0xff000000U; });
  cairo_surface_mark_dirty(copy.get());

  const Box whole = on_whole_pixels(box);
  cairo_save(context_);
  cairo_translate(context_, whole.left, whole.top);
  cairo_scale(context_, whole.width / raster.width, whole.height / raster.height);
  cairo_set_source_surface(context_, copy.get(), 0, 0);
  cairo_pattern_set_filter(cairo_get_source(context_), CAIRO_FILTER_NEAREST);
  cairo_paint(context_);
  cairo_restore(context_);
}

void Canvas::text(const Text& text, Point top_left, Colour colour) {
  if (text.words.empty()) return;
  const auto [layout, extent] = typeset(text);
  const Point origin{top_left.x - extent.left, top_left.y - extent.top};
  if (context_.svg_text) {
    cairo_matrix_t to_page;
    cairo_get_matrix(context_, &to_page);
    *context_.svg_text += as_svg(text, origin, colour, to_page);
    return;
  }
  context_.use(colour);
  cairo_move_to(context_, origin.x, origin.y);
  pango_cairo_show_layout(context_, layout);
  cairo_new_path(context_);
}

void Canvas::turned_text(const Text& text, Point bottom_left) {
  cairo_save(context_);
  cairo_translate(context_, bottom_left.x, bottom_left.y);
  cairo_rotate(context_, -std::numbers::pi / 2);
  this->text(text, {});
  cairo_restore(context_);
}

void Canvas::clipped(const Box& box, const std::function<void()>& paint) {
  const Box whole = on_whole_pixels(box);  // a clip between pixels would need a mask
  cairo_save(context_);
  cairo_rectangle(context_, whole.left, whole.top, whole.width, whole.height);
  cairo_clip(context_);
  paint();
  cairo_restore(context_);
}

void Canvas::shifted(Point by, const std::function<void()>& paint) {
  cairo_save(context_);
  cairo_translate(context_, by.x, by.y);
  paint();
  cairo_restore(context_);
}

}  // namespace cortimap::drawing
