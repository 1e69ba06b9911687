#include "analysis/figures/axis.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "sim/core/text.hpp"

namespace cortimap::drawing {
namespace {

constexpr double tick_length_em = 0.35;
constexpr double tick_font_em = 0.9;
constexpr double label_offset_em = 0.55;

/// With the digits that tell it from a neighbour `10^power` away.
std::string number_label(double value, int power, double largest) {
  const double magnitude = std::abs(value);
  std::string digits;
  if (magnitude == 0) {
    digits = "0";
  } else if (largest >= 1e8 || largest < 1e-3) {
    const int decimals = static_cast<int>(std::floor(std::log10(magnitude) + 1e-9)) - power;
    digits = fmt::format("{:.{}e}", magnitude, std::max(decimals, 0));
  } else if (power >= 0 && largest >= 1e4) {
    digits = with_commas(std::llround(magnitude));
  } else {
    digits = fmt::format("{:.{}f}", magnitude, std::max(-power, 0));
  }
  return value < 0 ? "−" + digits : digits;
}

/// Ever fewer ticks, 1, 2 or 5 times a power of ten apart.
std::vector<std::vector<Tick>> round_ticks(const Axis& axis) {
  const auto [low, high] = axis.range;
  const double closest = std::max(axis.range.size() / 7.5, axis.is_whole ? 1.0 : 0.0);
  if (!std::isnormal(closest)) return {};
  const double largest = std::max(std::abs(low), std::abs(high));
  const auto first_power = static_cast<int>(std::floor(std::log10(closest)));
  std::vector<std::vector<Tick>> choices;
  for (int power = first_power; power <= first_power + 2; ++power) {
    for (const int factor : {1, 2, 5}) {
      const double spacing = factor * std::pow(10.0, power);
      if (spacing < closest) continue;
      std::vector<Tick>& ticks = choices.emplace_back();
      const double first = std::ceil(low / spacing - 1e-6);
      for (int i = 0; i <= std::floor(high / spacing + 1e-6) - first; ++i) {
        const double value = (first + i) * spacing;
        if (value > axis.last_tick) break;
        ticks.push_back(
            {value, number_label(axis.is_unsigned ? std::abs(value) : value, power, largest)});
      }
    }
  }
  return choices;
}

double warped(const Axis& axis, double value) {
  return axis.logarithmic_above > 0 ? std::asinh(2 * value / axis.logarithmic_above) : value;
}

std::string power_label(int power) {
  constexpr std::array raised{"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
  std::string label = "10";
  for (const char digit : std::to_string(power)) label += digit == '-' ? "⁻" : raised[digit - '0'];
  return label;
}

std::vector<Tick> decade_ticks(const Axis& axis) {
  std::vector<Tick> ticks;
  const double least = std::max(axis.logarithmic_above, axis.range.low);
  for (auto power = static_cast<int>(std::ceil(std::log10(least)));
       std::pow(10.0, power) <= axis.range.high; ++power) {
    ticks.push_back({std::pow(10.0, power), power_label(power)});
  }
  return ticks;
}

bool is_number(const Tick& tick) {
  return tick.label.find_first_not_of("0123456789.-") == std::string::npos;
}

double widest_word(const std::vector<Tick>& ticks, double size_pt) {
  double widest = 0;
  for (const Tick& tick : ticks) {
    for (const std::string& word : words_of(tick.label))
      widest = std::max(widest, Text{word, size_pt}.size().width);
  }
  return widest;
}

std::vector<Tick> every(Index stride, const std::vector<Tick>& ticks) {
  std::vector<Tick> kept;
  for (Index i = 0; i < std::ssize(ticks); i += stride) kept.push_back(ticks[i]);
  return kept;
}

}  // namespace

void Interval::include(double value) {
  if (!std::isfinite(value)) return;
  low = std::min(low, value);
  high = std::max(high, value);
}

void Interval::include(std::span<const double> values) {
  Interval local = *this;  // which cannot alias the values
  for (const double value : values) local.include(value);
  *this = local;
}

void Interval::include(const Interval& other) {
  include(other.low);
  include(other.high);
}

Interval Interval::padded(double margin) const {
  if (low > high) return {0, 1};
  if (size() > 1e-9 * std::abs(high)) return {low - margin * size(), high + margin * size()};
  const double reach = high == 0 ? 1 : std::abs(high) / 10;
  return {low - reach, high + reach};
}

Axis Axis::as_read() const {
  Axis read = *this;
  read.range = {(range.low - origin) * unit, (range.high - origin) * unit};
  read.origin = 0;
  read.unit = 1;
  return read;
}

double Axis::fraction(double value) const {
  const double low = warped(*this, range.low);
  const double along = (warped(*this, value) - low) / (warped(*this, range.high) - low);
  return is_reversed ? 1 - along : along;
}

double Axis::middle() const {
  const double mean = (warped(*this, range.low) + warped(*this, range.high)) / 2;
  return logarithmic_above > 0 ? logarithmic_above * std::sinh(mean) / 2 : mean;
}

std::vector<Tick> category_ticks(const std::vector<std::string>& names) {
  std::vector<Tick> ticks;
  ticks.reserve(names.size());
  for (const std::string& name : names) ticks.push_back({static_cast<double>(ticks.size()), name});
  return ticks;
}

std::string with_units(const std::string& name, const std::string& units) {
  if (units.empty() || units == "1") return name;
  return name.empty() ? units : fmt::format("{} ({})", name, units);
}

std::string in_words(std::string name) {
  std::ranges::replace(name, '_', ' ');
  return name;
}

std::string number_within(double value, const Interval& range) {
  const double decimals = std::clamp(2 - std::round(std::log10(range.size())), 0.0, 300.0);
  const double steps = std::round(value * std::pow(10.0, decimals));
  return fmt::format("{}{:.12g}", steps < 0 ? "−" : "", std::abs(steps) / std::pow(10.0, decimals));
}

Ruler::Ruler(const Axis& axis, Side side, double length, double label_room, double em)
    : side_(side), em_(em), tick_size_pt_(tick_font_em * em) {
  if (!axis.is_shown) return;
  label_ = {axis.label, em, label_room};
  if (axis.named_ticks.empty()) {
    choose_ticks(axis, length);
  } else {
    choose_named_ticks(axis, length);
  }
  for (const Placed& tick : ticks_) {
    const double across = side == Side::left || is_turned_ ? tick.size.width : tick.size.height;
    ticks_depth_ = std::max(ticks_depth_, across + (label_offset_em + 0.25) * em);
    overhang_ =
        std::max(overhang_, extent_along(tick) / 2 - std::min(tick.along, length - tick.along));
  }
}

double Ruler::extent_along(const Placed& tick) const {
  return side_ == Side::left || is_turned_ ? tick.size.height : tick.size.width;
}

bool Ruler::try_ticks(const Axis& axis, const std::vector<Tick>& ticks, double length, double gap,
                      double wrap_at) {
  ticks_.clear();
  for (const Tick& tick : ticks) {
    const Text text{tick.label, tick_size_pt_, wrap_at};
    ticks_.push_back({axis.fraction(tick.value) * length, text, text.size()});
  }
  const auto collide = [&](const Placed& a, const Placed& b) {
    return std::abs(a.along - b.along) < gap + (extent_along(a) + extent_along(b)) / 2;
  };
  return std::ranges::adjacent_find(ticks_, collide) == ticks_.end();
}

bool Ruler::try_every_name(const Axis& axis, double length, double gap) {
  const double slot = std::max(length / std::ssize(axis.named_ticks) - gap,
                               widest_word(axis.named_ticks, tick_size_pt_) + em_ / 10);
  const bool is_across = side_ == Side::bottom && !is_turned_;
  return try_ticks(axis, axis.named_ticks, length, gap, is_across ? slot : 9 * em_);
}

void Ruler::choose_named_ticks(const Axis& axis, double length) {
  if (try_every_name(axis, length, 0.4 * em_)) return;
  // Numbers can be thinned out with no loss, but every name matters.
  if (std::ranges::all_of(axis.named_ticks, is_number)) {
    for (Index stride = 2; !try_ticks(axis, every(stride, axis.named_ticks), length, em_);)
      stride *= 2;
    return;
  }
  for (const double size_em : {tick_font_em, 0.75, 0.6}) {
    tick_size_pt_ = size_em * em_;
    is_turned_ = false;
    if (try_every_name(axis, length, side_ == Side::bottom ? 0.2 * em_ : 0)) return;
    // Turning gains nothing for single letters, and makes them hard to read.
    is_turned_ =
        side_ == Side::bottom && widest_word(axis.named_ticks, tick_size_pt_) > 1.2 * tick_size_pt_;
    if (is_turned_ && try_every_name(axis, length, 0)) return;
  }
  const auto most = static_cast<Index>(length / tick_size_pt_) + 1;
  for (Index stride = divide_up(std::ssize(axis.named_ticks), most);
       !try_ticks(axis, every(stride, axis.named_ticks), length, 0, 9 * em_);)
    ++stride;
}

void Ruler::choose_ticks(const Axis& axis, double length) {
  const std::vector<Tick> decades =
      axis.logarithmic_above > 0 ? decade_ticks(axis) : std::vector<Tick>{};
  if (decades.size() >= 2) {
    for (Index stride = 1;; ++stride) {
      std::vector<Tick> ticks = every(stride, decades);
      if (axis.range.low <= 0) ticks.insert(ticks.begin(), {0, "0"});
      if (try_ticks(axis, ticks, length, 0.6 * em_)) return;
      if (try_ticks(axis, every(stride, decades), length, 0.6 * em_)) return;
    }
  }
  // Crowded ticks are better than a single one, which gives no scale.
  const auto choices = round_ticks(axis);
  for (const auto& ticks : choices) {
    if (ticks.size() >= 2 && try_ticks(axis, ticks, length, em_)) return;
  }
  for (const auto& ticks : choices) {
    if (try_ticks(axis, ticks, length, 0.3 * em_)) return;
  }
}

void Ruler::draw(Canvas& canvas, const Box& box) const {
  const Pen pen{ink, 0.06 * em_};
  const double offset = label_offset_em * em_;
  for (const auto& [along, text, size] : ticks_) {
    if (side_ == Side::left) {
      const double y = box.bottom() - along;
      canvas.stroke(std::array<Point, 2>{{{box.left, y}, {box.left - tick_length_em * em_, y}}},
                    pen);
      canvas.text(text, {box.left - offset - size.width, y - size.height / 2});
      continue;
    }
    const double x = box.left + along;
    const double y = box.bottom();
    canvas.stroke(std::array<Point, 2>{{{x, y}, {x, y + tick_length_em * em_}}}, pen);
    if (is_turned_) {
      canvas.turned_text(text, {x - size.height / 2, y + offset + size.width});
    } else {
      canvas.text(text, {x - size.width / 2, y + offset});
    }
  }
  const double half = label_.size().width / 2;
  if (side_ == Side::left) {
    canvas.turned_text(label_, {box.left - depth(), box.centre().y + half});
  } else {
    canvas.text(label_, {box.centre().x - half, box.bottom() + ticks_depth_});
  }
}

}  // namespace cortimap::drawing
