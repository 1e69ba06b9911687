#include <algorithm>

#include "sim/core/memory.hpp"
#include "sim/core/text.hpp"
#include "sim/network/wiring.hpp"

namespace cortimap {
namespace {

constexpr double most_units_along_a_side = 4096;
constexpr double widest_field = 1000;  // units from the centre

/// Gives the bytes that its weights take.
double check_field(const SheetGeometry& source, const SheetGeometry& target, double radius,
                   const std::string& key, double patch = 0) {
  if (radius * source.density() > widest_field)
    throw ParameterError(key, "spans more than {} units", widest_field);
  const auto across = static_cast<double>(2 * source.whole_units(radius) + 1);
  const double tile = 3 * source.density() / target.density() + 1;
  if (source.is_periodic &&
      across + tile > static_cast<double>(std::min(source.rows, source.columns)))
    throw ParameterError(key, "makes a field that would wrap round the periodic sheet onto itself");
  return sizeof(float) * square(across + tile + patch * source.density()) *
         static_cast<double>(target.units());
}

/// Gives the bytes that it takes.
double check_sheet(const Wiring& wiring, Index index) {
  const SheetParameters& sheet = wiring.sheets[index];
  const std::string table = "sheet." + sheet.name;
  for (const double side : {sheet.side, sheet.height.value_or(sheet.side)}) {
    if (const double size = side * sheet.density; size < 3.5 || size > most_units_along_a_side) {
      throw ParameterError(table + ".density",
                           "gives {:.0f} units along a side; 4 to {} would work", size,
                           most_units_along_a_side);
    }
  }
  const SheetGeometry geometry = wiring.geometry(index);
  const SheetGeometry first = wiring.geometry(0);
  if (wiring.periodic && geometry.width != first.width)
    throw ParameterError(table + ".side", "must be the same for all periodic sheets");
  if (wiring.periodic && geometry.rows * first.columns != first.rows * geometry.columns)
    throw ParameterError(table + ".height",
                         "must be the same for all periodic sheets, in whole units");
  // Each step would divide what is left of the last again, so that activity never faded.
  if (sheet.gain_control && sheet.time_constant > 1 && !sheet.resets) {
    throw ParameterError(table + ".gain_control",
                         "cannot act on activity that carries over with a time_constant; use a "
                         "projection with combination = \"divide\"");
  }
  if (sheet.gain_control)
    check_field(geometry, geometry, sheet.gain_radius, table + ".gain_radius");
  // Activities, thresholds, their lists and their maps; and each earlier activity with its list.
  return static_cast<double>(geometry.units() * (100 + 30 * wiring.memory_of(index)));
}

/// Likewise.
double check_projection(const Wiring& wiring, const ProjectionParameters& projection) {
  const std::string table = "projection." + projection.name;
  if (projection.from.empty()) throw ParameterError(table + ".from", "names no sheet");
  if (std::ranges::count(wiring.sheets, projection.name, &SheetParameters::name) > 0)
    throw ParameterError(table, "has the name of a sheet");
  const Index target = wiring.sheet_index(projection.to, table + ".to");
  const SheetGeometry source =
      wiring.geometry(wiring.sheet_index(projection.from.front(), table + ".from"));
  for (const std::string& name : projection.from) {
    if (wiring.geometry(wiring.sheet_index(name, table + ".from")) != source) {
      throw ParameterError(table + ".from",
                           "names {} and {}, which differ in size or density; give each a "
                           "projection, and those one group",
                           projection.from.front(), name);
    }
  }
  if (wiring.is_input(target)) {
    throw ParameterError(table + ".from",
                         "makes a lateral projection in {}, which no other sheet drives",
                         projection.to);
  }
  const double radius =
      std::max({projection.largest_radius, projection.radius.from, projection.radius.to});
  const SheetGeometry driven = wiring.geometry(target);
  const double patch = projection.patch.value_or(0);
  if (patch > std::max(driven.side(row_axis), driven.side(column_axis)))
    throw ParameterError(table + ".patch", "is larger than {}", projection.to);
  double bytes = check_field(source, driven, radius, table + ".radius", patch);
  if (projection.shape == ProjectionParameters::Shape::flat &&
      std::ranges::max(projection.kernel(wiring.stored_field(projection), source.density())) == 0)
    throw ParameterError(table + ".inner_radius", "leaves the field no weight");
  // Such a rule has the weights, the inputs and the changes as arrays of its own.
  if (projection.rule && projection.rule->traits.works_on_fields) bytes *= 3;
  return projection.has_own_weights() ? bytes * static_cast<double>(projection.source_count()) : 0;
}

void check_groups(const Wiring& wiring) {
  for (const std::vector<Index>& group : wiring.groups()) {
    const ProjectionParameters& first = wiring.projections[group.front()];
    for (const Index index : group) {
      const ProjectionParameters& other = wiring.projections[index];
      if (other.normalisation == first.normalisation) continue;
      throw ParameterError("projection." + other.name + ".normalisation",
                           "differs from that of {}, which is in its group", first.name);
    }
  }
}

/// Puts the sheets in the order in which they compute.
class SheetOrder {
 public:
  explicit SheetOrder(const Wiring& wiring)
      : wiring_(&wiring), together_(wiring.loops()), is_placed_(wiring.sheets.size()) {
    place_all([&](Index sheet) { return wiring.is_input(sheet); });
    if (order_.empty())
      throw ParameterError(
          "projection",
          "leaves no sheet to take the stimulus: each is driven by another, in a loop");
    require_all_driven();
    // A sheet that has only delayed sources may have to come before them.
    while (place_all([&](Index sheet) { return is_ready(sheet) && is_reached(sheet); }) ||
           place_all([&](Index sheet) { return is_ready(sheet); })) {
    }
  }

  std::vector<SheetParameters> sheets() const {
    std::vector<SheetParameters> sorted(order_.size());
    std::ranges::transform(order_, sorted.begin(), [&](Index i) { return wiring_->sheets[i]; });
    return sorted;
  }

 private:
  template <class Test>
  bool has_source(Index sheet, const Test& test) const {
    return std::ranges::any_of(wiring_->projections, [&](const ProjectionParameters& projection) {
      return projection.to == wiring_->sheets[sheet].name &&
             std::ranges::any_of(projection.from, [&](const std::string& name) {
               return test(wiring_->sheet_index(name), projection);
             });
    });
  }
  bool is_reached(Index sheet) const {
    return has_source(sheet,
                      [&](Index source, const auto& /*by*/) -> bool { return is_placed_[source]; });
  }
  void require_all_driven() const {
    std::vector<bool> is_driven = is_placed_;
    const auto passes_it_on = [&](Index source, const auto& /*by*/) -> bool {
      return is_driven[source];
    };
    std::vector<Index> left;
    for (std::size_t pass = 0; pass < is_driven.size(); ++pass) {
      left = unplaced([&](Index sheet) { return !is_driven[sheet]; });
      for (const Index sheet : left) is_driven[sheet] = has_source(sheet, passes_it_on);
    }
    if (left.empty()) return;
    std::vector<std::string> names(left.size());
    std::ranges::transform(left, names.begin(), [&](Index i) { return wiring_->sheets[i].name; });
    throw ParameterError("projection", "has a loop that no input sheet drives, among {}",
                         join(names, ", "));
  }
  /// Whether no sheet of its loop waits for one outside.
  bool is_ready(Index sheet) const {
    const auto is_awaited = [&](Index source, const ProjectionParameters& by) {
      return by.has_no_delay() && !is_placed_[source] && !together_[sheet][source];
    };
    for (Index other = 0; other < std::ssize(is_placed_); ++other) {
      if ((other == sheet || together_[sheet][other]) && has_source(other, is_awaited))
        return false;
    }
    return true;
  }

  /// Each with the rest of its loop, in the order in which activity spreads through that.
  template <class Test>
  bool place_all(const Test& test) {
    const std::vector<Index> chosen = unplaced(test);
    for (const Index first : chosen) {
      if (is_placed_[first]) continue;
      for (std::vector<Index> next{first}; !next.empty();) {
        for (const Index sheet : next) is_placed_[order_.emplace_back(sheet)] = true;
        next = unplaced([&](Index sheet) { return together_[first][sheet] && is_reached(sheet); });
      }
    }
    return !chosen.empty();
  }
  template <class Test>
  std::vector<Index> unplaced(const Test& test) const {
    std::vector<Index> found;
    for (Index sheet = 0; sheet < std::ssize(is_placed_); ++sheet) {
      if (!is_placed_[sheet] && test(sheet)) found.push_back(sheet);
    }
    return found;
  }

  const Wiring* wiring_;
  std::vector<std::vector<bool>> together_;
  std::vector<bool> is_placed_;
  std::vector<Index> order_;
};

void check_inputs(const Wiring& wiring) {
  for (Index i = 0; i < wiring.input_count(); ++i) {
    const std::string& name = wiring.sheets[i].name;
    const auto reads_it = [&](const ProjectionParameters& projection) {
      return std::ranges::count(projection.from, name) > 0;
    };
    const bool is_an_eye = wiring.input_space().shape().size() == 3 && wiring.input_count() == 2;
    // One of two eyes may be cut off on purpose.
    if (std::ranges::none_of(wiring.projections, reads_it) && !is_an_eye)
      throw ParameterError("sheet." + name, "has no projection to it or from it");
    if (wiring.sheets[i].homeostasis)
      throw ParameterError("sheet." + name + ".homeostasis", "needs a sheet that another drives");
  }
}

}  // namespace

Wiring Wiring::checked(Context& context) const {
  double bytes = 0;
  for (Index i = 0; i < std::ssize(sheets); ++i) bytes += check_sheet(*this, i);
  for (const ProjectionParameters& projection : projections)
    bytes += check_projection(*this, projection);
  require_memory(2 * bytes, "this network");  // recording takes a copy
  check_groups(*this);

  Wiring sorted{periodic, SheetOrder(*this).sheets(), projections};
  check_inputs(sorted);
  for (Index i = 0; i < std::ssize(sheets); ++i) {
    SheetParameters& sheet = sorted.sheets[i];
    sheet.outside = sheet.outline.units_outside(sorted.geometry(i), "sheet." + sheet.name, context);
  }
  return sorted;
}

}  // namespace cortimap
