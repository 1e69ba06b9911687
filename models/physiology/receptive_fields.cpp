#include <algorithm>
#include <cmath>
#include <numbers>

#include "analysis/measures/physiology/mapped_field.hpp"
#include "analysis/measures/physiology/retinotopy.hpp"
#include "analysis/measures/statistics.hpp"
#include "models/catalogue.hpp"
#include "models/physiology/chosen_units.hpp"
#include "models/physiology/field_mapping.hpp"
#include "models/probes/feature_map.hpp"
#include "sim/core/parallel.hpp"

namespace cortimap {
namespace {

/// Receptive fields, with their Gabor fits, and the map of their centres.
class ReceptiveFieldProbe : public Probe {
 public:
  struct Parameters {
    ProbedSheet::Parameters sheet;
    FieldMapping::Parameters mapping;
    ChosenUnits units;
    std::optional<std::vector<double>> shift_from;
    double shift_within = 0.25;

    void declare(const Schema& schema) {
      sheet.declare(schema.with_defaults(ProbedSheet::Parameters::defaults_in(schema.config())));
      mapping.declare(schema);
      units.declare(schema, "units", 2, 4,
                    "The units whose fields are drawn and fitted, as [[row, column], ...] within "
                    "the window.");
      schema.add("shift_from", shift_from,
                 "A point [x, y], such as the middle of a scotoma. outward_shift is how far the "
                 "fields have moved away from it since record.baseline.");
      if (shift_from && shift_from->size() != 2) schema.reject("shift_from", "[x, y]");
      schema.add("shift_within", shift_within, Range::above(0),
                 "The fields that count for outward_shift lay within this distance of that point.");
      schema.applies_only(shift_from.has_value(), {"shift_within"}, "shift_from",
                          "with shift_from");
    }
  };

  ReceptiveFieldProbe(Parameters parameters, const Context& context)
      : parameters_(std::move(parameters)), seed_(context.seed) {}

  Snapshot observe(const Model& model, const ObservationTime& when) const override {
    const ProbedSheet probed(parameters_.sheet, model);
    const FieldMapping mapping(parameters_.mapping, model, probed);
    parameters_.units.in(probed);
    const Matrix fields = when.copy ? mapping.fields(seed_)
                                    : Matrix(probed.window.units(),
                                             mapping.size(row_axis) * mapping.size(column_axis));
    Snapshot snapshot;
    fit_chosen(fields, mapping, probed, snapshot);
    place_all(fields, mapping, probed, snapshot);
    if (parameters_.shift_from)
      snapshot.measures.push_back(outward_shift(snapshot.maps, when.baseline));
    return snapshot;
  }

  Arrays coordinates(const Model& model) const override {
    return window_coordinates(ProbedSheet(parameters_.sheet, model));
  }

  std::vector<Figure> figures(const Model& model) const override {
    const ProbedSheet probed(parameters_.sheet, model);
    const auto gallery = [](const std::string& name, std::string title, std::string caption) {
      return Figure{.name = name,
                    .kind = Figure::Kind::gallery,
                    .title = std::move(title),
                    .caption = std::move(caption),
                    .array = "maps/" + name,
                    .lattice_axes = 1,
                    .colours = Colours::diverging,
                    .range_ends = {"OFF", "ON"},
                    .scales_each_unit = true};
    };
    return {gallery("receptive_fields", "Receptive fields",
                    "Each chosen unit's response to a bright spot, less that to a dark one."),
            gallery("gabor_fits", "Gabor fits",
                    "The Gabor function that is nearest to each of those fields."),
            on(probed.window, {.name = "retinotopy",
                               .kind = Figure::Kind::net,
                               .title = "Centres of the receptive fields",
                               .caption = "Each unit sits at its field's centre, and is joined to "
                                          "its neighbours on the sheet.",
                               .array = "maps/field_centres",
                               .components = {0, 1}}),
            probed.under({.name = "magnifications",
                          .title = "Magnification",
                          .caption = "How much of the sheet one unit of length in the input takes.",
                          .array = "maps/magnification"})};
  }

 private:
  void fit_chosen(const Matrix& fields, const FieldMapping& mapping, const ProbedSheet& probed,
                  Snapshot& snapshot) const {
    const std::vector<Index> chosen = parameters_.units.in(probed);
    const Dimension parts = Dimension::labelled(
        "gabor_part", {"x", "y", "orientation (degrees)", "frequency", "phase (degrees)",
                       "sigma across", "sigma along", "explained"});
    const Index columns = mapping.size(column_axis);
    const double length = mapping.cell_length();
    constexpr double degrees = 180 / std::numbers::pi;
    Matrix seen(std::ssize(chosen), fields.columns);
    Matrix fitted = seen;
    Matrix table(seen.rows, parts.size);
    parallel_for(seen.rows, [&](Index i) {
      std::ranges::copy(fields.row(chosen[i]), seen.row(i).begin());
      const GaborFit fit(seen.row(i), columns);
      for (Index row = 0; row < mapping.size(row_axis); ++row) {
        for (Index column = 0; column < columns; ++column)
          fitted(i, row * columns + column) =
              static_cast<float>(fit(static_cast<double>(column), static_cast<double>(row)));
      }
      std::ranges::copy(
          std::array{mapping.coordinate(column_axis, chosen[i], fit.column),
                     mapping.coordinate(row_axis, chosen[i], fit.row), fit.orientation * degrees,
                     fit.frequency / length, fit.phase * degrees, fit.across * length,
                     fit.along * length, fit.explained},
          table.row(i).begin());
    });
    const Dimensions units{parameters_.units.dimension(probed, "mapped_unit")};
    const Dimensions picture{{"field_y", mapping.size(row_axis)}, {"field_x", columns}};
    snapshot.maps = {
        {"receptive_fields", units + picture, seen.values, "sensitivity"},
        {"gabor_fits", units + picture, fitted.values, "sensitivity"},
        {"gabor_parameters", units + Dimensions{parts}, table.values, "the fitted Gabor function"}};
    snapshot.measures = {
        median_measure("gabor_explained", table.column(7),
                       "median share of a chosen field that its Gabor fit explains"),
        median_measure("gabor_frequency", table.column(3), "median frequency of the Gabor fits",
                       "cycles per unit")};
  }

  static void place_all(const Matrix& fields, const FieldMapping& mapping,
                        const ProbedSheet& probed, Snapshot& snapshot) {
    std::vector<double> x(fields.rows);
    std::vector<double> y(fields.rows);
    std::vector<double> radii(fields.rows);
    std::vector<double> centres(2 * fields.rows);
    parallel_for(fields.rows, [&](Index unit) {
      const FieldPlace place(fields.row(unit), mapping.size(column_axis));
      centres[2 * unit] = x[unit] = mapping.coordinate(column_axis, unit, place.column);
      centres[2 * unit + 1] = y[unit] = mapping.coordinate(row_axis, unit, place.row);
      radii[unit] = place.radius * mapping.cell_length();
    });
    Retinotopy map(probed.window, x, y);
    const double scale = probed.sheet.unit_mm.value_or(1);
    for (double& local : map.local_magnification) local *= scale;
    const std::string units =
        probed.sheet.unit_mm ? "mm per unit of length" : "units per unit of length";
    const Dimensions sheet = probed.window.dimensions();
    snapshot.maps.insert(
        snapshot.maps.end(),
        {{"field_centres", sheet + Dimensions{Dimension::labelled("centre_axis", {"x", "y"})},
          centres, "centre of the receptive field"},
         {"field_radius", sheet, radii, "r.m.s. radius of the receptive field"},
         {"magnification", sheet, map.local_magnification, "magnification", units}});
    constexpr const char* no_map = "it needs a sheet of units that respond, at different places";
    snapshot.measures.insert(
        snapshot.measures.end(),
        {median_measure("field_radius", radii, "median r.m.s. radius of the receptive fields"),
         Measure{"retinotopic_order", map.order,
                 "share of the centres' variance that their units' places explain"}
             .undefined_if(no_map),
         Measure{"magnification", map.magnification * scale, "magnification of the whole map",
                 units}
             .undefined_if(no_map)});
  }

  Measure outward_shift(const Arrays& maps, const Arrays* baseline) const {
    Measure measure{"outward_shift", undefined,
                    "mean shift of the fields away from shift_from, since the baseline"};
    if (baseline == nullptr) return std::move(measure).unless(no_baseline);
    const std::vector<double> before = array_named(*baseline, "field_centres").numbers();
    const std::vector<double> now = array_named(maps, "field_centres").numbers();
    const std::vector<double> from = parameters_.shift_from.value_or(std::vector{0.0, 0.0});
    const auto distance = [&](const std::vector<double>& centres, std::size_t i) {
      return std::hypot(centres[i] - from[0], centres[i + 1] - from[1]);
    };
    std::vector<double> shifts;
    for (std::size_t i = 0; i < now.size(); i += 2) {
      if (distance(before, i) <= parameters_.shift_within)
        shifts.push_back(distance(now, i) - distance(before, i));
    }
    measure.value = mean(unmasked(shifts));
    return std::move(measure).undefined_if("no field lay within shift_within of that point");
  }

  Parameters parameters_;
  Seed seed_;
};

}  // namespace

Kind<Probe> receptive_field_probe() {
  return Kind<Probe>::of<ReceptiveFieldProbe>(
      "receptive_fields",
      "Receptive fields by spots or noise, with Gabor fits, retinotopy and magnification");
}

}  // namespace cortimap
