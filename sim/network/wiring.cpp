#include "sim/network/wiring.hpp"

#include <algorithm>

#include "sim/core/text.hpp"

namespace cortimap {
namespace {

bool is_driven(const std::string& sheet, const std::vector<ProjectionParameters>& projections) {
  return std::ranges::any_of(projections, [&](const ProjectionParameters& projection) {
    return projection.to == sheet && !projection.is_lateral();
  });
}

/// Within a few per cent of its final activity, a sheet is taken to have reached it.
Index steps_to_rise(const SheetParameters& sheet, bool settles) {
  if (sheet.resets) return 0;
  const auto rounds = static_cast<double>(settles ? sheet.settling_steps : 1);
  return static_cast<Index>(std::ceil(3 * sheet.time_constant / rounds));
}

}  // namespace

void Wiring::declare(const Schema& schema) {
  schema.add("periodic", periodic,
             "Whether opposite edges join. The sheets must then all have one size.");
  const Key sheet_names =
      schema.given("sheet") ? schema.named_tables("sheet") : Key{"retina", "cortex"};
  // A sheet's keys depend on the projections, but come before theirs.
  const Schema later = schema.apart();
  for (const std::string& name :
       schema.given("projection") ? schema.named_tables("projection") : Key{"afferent"}) {
    try {
      projections.emplace_back(ProjectionParameters{name})
          .declare(later.section("projection").section(name));
    } catch (const Error&) {
      for (const Declaration& declared : later.declarations()) schema.note(declared);
      throw;
    }
  }
  Key inputs = sheet_names;
  std::erase_if(inputs, [&](const std::string& name) { return is_driven(name, projections); });
  const auto has = [&](const std::string& sheet, const char* key) {
    return schema.section("sheet").section(sheet).given(key) != nullptr;
  };
  const bool are_eyes = inputs.size() == 2 && !has(inputs[0], "eye") && !has(inputs[1], "colour");
  for (const std::string& name : sheet_names) {
    const bool is_divided = std::ranges::any_of(projections, [&](const ProjectionParameters& one) {
      return one.to == name && one.combination == ProjectionParameters::Combination::divide;
    });
    sheets.emplace_back(SheetParameters{name})
        .declare(schema.section("sheet").section(name),
                 {std::ranges::count(inputs, name) > 0,
                  are_eyes && name == inputs[1] ? InputSheet::Eye::right : InputSheet::Eye::left,
                  is_divided});
  }
  for (const Declaration& declared : later.declarations()) schema.note(declared);
  const std::vector<std::vector<bool>> together = loops();
  for (std::size_t i = 0; i < sheets.size(); ++i) {
    schema.applies_only(together[i][i], {"sheet." + sheets[i].name + ".settling_steps"},
                        "projection",
                        "to a sheet with a lateral projection, or in a loop with no delay");
  }
}

Index Wiring::sheet_index(const std::string& name, const std::string& key) const {
  const auto found = std::ranges::find(sheets, name, &SheetParameters::name);
  if (found == sheets.end())
    throw ParameterError(key, "names no table [sheet.{}]{}", name,
                         suggestion(name, names_of(sheets)));
  return found - sheets.begin();
}

SheetGeometry Wiring::geometry(Index sheet) const {
  const SheetParameters& own = sheets[sheet];
  const Index columns = std::lround(own.side * own.density);
  const double shape = own.height.value_or(own.side) / own.side;
  return {std::lround(shape * static_cast<double>(columns)), columns, own.side, periodic};
}

SheetGeometry Wiring::source_geometry(const ProjectionParameters& projection) const {
  return geometry(sheet_index(projection.from.front()));
}

bool Wiring::is_input(Index sheet) const { return !is_driven(sheets[sheet].name, projections); }

Index Wiring::input_count() const {
  Index count = 0;
  for (Index sheet = 0; sheet < std::ssize(sheets); ++sheet) count += is_input(sheet) ? 1 : 0;
  return count;
}

std::vector<std::vector<bool>> Wiring::loops() const {
  const std::size_t count = sheets.size();
  const auto find = [&](const std::string& name) -> std::size_t {
    return std::ranges::find(sheets, name, &SheetParameters::name) - sheets.begin();
  };
  // The last row and column take the names of no sheet, which are reported later.
  std::vector leads(count + 1, std::vector<bool>(count + 1));
  for (const ProjectionParameters& projection : projections) {
    for (const std::string& source : projection.from) {
      if (projection.has_no_delay()) leads[find(source)][find(projection.to)] = true;
    }
  }
  for (std::size_t by = 0; by < count; ++by) {
    for (std::size_t a = 0; a < count; ++a) {
      for (std::size_t b = 0; b < count && leads[a][by]; ++b)
        leads[a][b] = leads[a][b] || leads[by][b];
    }
  }
  std::vector together(count, std::vector<bool>(count));
  for (std::size_t a = 0; a < count; ++a) {
    for (std::size_t b = 0; b < count; ++b) together[a][b] = leads[a][b] && leads[b][a];
  }
  return together;
}

Index Wiring::memory_of(Index sheet) const {
  Index steps = sheets[sheet].resets ? 0 : 1;
  for (const ProjectionParameters& projection : projections) {
    if (std::ranges::count(projection.from, sheets[sheet].name) > 0)
      steps = std::max(steps, projection.delays.back());
  }
  return steps;
}

InputSpace Wiring::input_space() const {
  std::vector<InputSheet> inputs(input_count());
  for (Index i = 0; i < std::ssize(inputs); ++i) {
    const SheetGeometry own = geometry(i);
    inputs[i] = {sheets[i].name, own.rows,      own.columns,
                 own.density(),  sheets[i].eye, sheets[i].colour};
  }
  return InputSpace::of_sheets(std::move(inputs), periodic);
}

FieldShape Wiring::stored_field(const ProjectionParameters& projection) const {
  return projection.field_shape(
      source_geometry(projection),
      std::max({projection.largest_radius, projection.radius.from, projection.radius.to}));
}

std::vector<std::vector<Index>> Wiring::groups() const {
  std::vector<std::vector<Index>> all;
  for (Index i = 0; i < std::ssize(projections); ++i) {
    const ProjectionParameters& own = projections[i];
    if (!own.has_own_weights()) continue;
    const auto found = std::ranges::find_if(all, [&](const std::vector<Index>& group) {
      const ProjectionParameters& other = projections[group.front()];
      return !own.group.empty() && own.group == other.group && own.to == other.to;
    });
    (found == all.end() ? all.emplace_back() : *found).push_back(i);
  }
  return all;
}

Wiring::Recall Wiring::recall(Index sheet) const {
  Recall found{1, std::vector<Index>(sheets.size(), -1)};
  found.leads[sheet] = 0;
  bool has_grown = true;
  for (std::size_t pass = 0; pass <= sheets.size() && std::exchange(has_grown, false); ++pass) {
    for (const ProjectionParameters& projection : projections) {
      const Index lead = found.leads[sheet_index(projection.to)];
      for (const std::string& name : projection.from) {
        Index& own = found.leads[sheet_index(name)];
        if (lead < 0 || own >= lead + projection.delays.back()) continue;
        own = lead + projection.delays.back();
        has_grown = true;
      }
    }
  }
  // Activity that goes round a loop with a delay has no last step that matters. It is followed
  // for as many rounds as the passes above have made.
  const std::vector<std::vector<bool>> together = loops();
  Index rise = 0;
  for (std::size_t i = 0; i < sheets.size(); ++i)
    rise += found.leads[i] < 0 ? 0 : steps_to_rise(sheets[i], together[i][i]);
  found.frames = 1 + rise + std::ranges::max(found.leads);
  for (Index& lead : found.leads) {
    if (lead >= 0 && (has_grown || rise > 0)) lead = std::numeric_limits<Index>::max();
  }
  return found;
}

double Wiring::reach_of(Index sheet) const {
  std::vector<double> reaches(sheet + 1);
  for (Index target = 0; target <= sheet; ++target) {
    for (const ProjectionParameters& projection : projections) {
      if (projection.to != sheets[target].name) continue;
      const double own = (static_cast<double>(stored_field(projection).radius) + 0.5) /
                             source_geometry(projection).density() +
                         projection.patch.value_or(0) / 2;
      for (const std::string& name : projection.from) {
        const Index source = sheet_index(name);
        const double pool = sheets[source].gain_control ? sheets[source].gain_radius : 0;
        if (source < target)
          reaches[target] = std::max(reaches[target], own + pool + reaches[source]);
      }
    }
  }
  return reaches.back();
}

bool Wiring::has_same_state_as(const Wiring& other) const {
  const auto place = [](const SheetParameters& s) {
    return std::tie(s.name, s.side, s.height, s.density, s.side_mm, s.outside, s.resets, s.eye,
                    s.colour);
  };
  const auto fields = [](const ProjectionParameters& p) {
    return std::tuple(p.name, p.from, p.to, p.delays, p.field, p.patch, p.shape,
                      p.has_own_weights(), p.has_trace(), p.is_signed, p.largest_radius);
  };
  return periodic == other.periodic && std::ranges::equal(sheets, other.sheets, {}, place, place) &&
         std::ranges::equal(projections, other.projections, {}, fields, fields);
}

}  // namespace cortimap
