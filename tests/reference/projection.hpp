#pragma once

#include <algorithm>
#include <cmath>
#include <deque>
#include <string>
#include <vector>

#include "sim/network/wiring.hpp"

/// A projection as its equations read: a list of connections for each unit.
namespace cortimap::reference {

using Image = std::vector<double>;

inline std::string word_in(const Value& table, const char* key, const char* fallback) {
  const Value* value = table.find({key});
  return value != nullptr ? *value->as<std::string>() : fallback;
}
inline double number_in(const Value& table, const char* key) {
  return Conversion<double>::read(*table.find({key}), Range::any()).value_or(undefined);
}
inline double gaussian(double distance, double sigma) {
  return std::exp(-square(distance / sigma) / 2);
}
inline Index units_in(double length, const SheetGeometry& sheet) {
  return static_cast<Index>(std::floor(length * sheet.density() + 1e-6));
}

struct Offset {
  Index dy;
  Index dx;
  double distance;  ///< in sheet coordinates
  Index from;       ///< -1 beyond an open edge
};

inline std::vector<Offset> field_of(const SheetGeometry& source, const SheetGeometry& target,
                                    Index unit, const ProjectionParameters& p, double radius) {
  const auto centre = [&](Index index, Index target_size, Index source_size) {
    double from_edge = (static_cast<double>(index) + 0.5) / target.density();
    if (p.patch) from_edge = (std::floor(from_edge / *p.patch + 1e-6) + 0.5) * *p.patch;
    return units_in(from_edge - static_cast<double>(target_size) / target.density() / 2 +
                        static_cast<double>(source_size) / source.density() / 2,
                    source);
  };
  const Index r = units_in(radius, source);
  std::vector<Offset> offsets;
  for (Index cell = 0; cell < square(2 * r + 1); ++cell) {
    const Index dy = cell / (2 * r + 1) - r;
    const Index dx = cell % (2 * r + 1) - r;
    Index row = centre(unit / target.columns, target.rows, source.rows) + dy;
    Index column = centre(unit % target.columns, target.columns, source.columns) + dx;
    if (source.is_periodic) {
      row = (row + source.rows) % source.rows;
      column = (column + source.columns) % source.columns;
    }
    const bool is_on = std::min(row, column) >= 0 && row < source.rows && column < source.columns;
    const double length = std::hypot(dy, dx);
    if (p.field == ProjectionParameters::Field::square || length <= static_cast<double>(r) + 0.5)
      offsets.push_back(
          {dy, dx, length / source.density(), is_on ? row * source.columns + column : -1});
  }
  return offsets;
}

struct Connection {
  Index source;  ///< counts sheets and delays
  Index sheet;
  Index delay;
  Index from;
  Index cell;  ///< in the stored weights of its unit
  double weight;
};

class PlainProjection {
 public:
  using History = std::vector<std::deque<Image>>;
  using Field = std::vector<Connection>;

  PlainProjection(const Wiring& wiring, const ProjectionParameters& own, const Value& table)
      : parameters(&own),
        target(wiring.sheet_index(own.to)),
        fields(wiring.geometry(target).units()),
        wiring_(&wiring),
        table_(&table),
        source_(wiring.source_geometry(own)),
        rule_(word_in(table, "rule", "none")),
        traces_(fields.size(), rule_ == "bcm" ? number_in(table, "output_threshold") : 0) {
    resize(0);
  }

  /// Each source of each of so many projections begins with an equal share of the sum 1.
  void start(const Matrix& random_weights, Index group_size) {
    for (Index unit = 0; unit < std::ssize(fields); ++unit) {
      fields[unit] = connections_of(unit);
      Image sizes(parameters->source_count());
      for (const Connection& c : fields[unit]) sizes[c.source] += std::abs(c.weight);
      for (Connection& c : fields[unit]) {
        const double whole = sizes[c.source] * static_cast<double>(group_size * std::ssize(sizes));
        c.weight = parameters->shape == Shape::random ? random_weights(unit, c.cell)
                                                      : bounded(whole > 0 ? c.weight / whole : 0);
      }
    }
  }

  /// Gives the fields the radius of this step, and says whether that is another.
  bool resize(Step step) {
    const Index before = units_in(radius_, source_);
    radius_ = parameters->radius.at(step);
    if (units_in(radius_, source_) == before) return false;
    for (Index unit = 0; unit < std::ssize(fields); ++unit) {
      const Field old = std::exchange(fields[unit], connections_of(unit));
      double sum = 0;
      for (const Connection& c : fields[unit]) sum += c.weight;
      for (Connection& c : fields[unit]) {
        if (parameters->has_own_weights()) {
          const auto kept = std::ranges::find(old, c.cell, &Connection::cell);
          c.weight = kept != old.end() ? kept->weight : least_weight;
        } else if (parameters->shape != Shape::centre_surround && sum > 0) {
          c.weight /= sum;
        }
      }
    }
    return true;
  }

  double output(Index unit, const History& history, Step step) const {
    double sum = 0;
    for (const Connection& c : fields[unit]) sum += c.weight * history[c.sheet][c.delay][c.from];
    return parameters->strength.at(step) * sum;
  }

  /// Says whether the rule acts on this unit at all.
  bool learn(Index unit, const History& history, Step step) {
    const double y = history[target][0][unit];
    double& trace = traces_[unit];
    if (rule_ == "trace") trace += number("trace_rate") * (y - trace);
    const double gain = parameters->rate.at(step) / static_cast<double>(offsets_of(unit).size());
    const bool acts = rule_ == "covariance" || (rule_ == "trace" ? trace : y) != 0;
    for (Connection& c : fields[unit]) {
      const double x = history[c.sheet][c.delay][c.from];
      if (acts) c.weight = bounded(c.weight + gain * change(x, y, c.weight, trace));
    }
    if (rule_ == "bcm")
      trace += number("sliding_rate") * (y * y / number("sliding_target") - trace);
    return acts && rule_ != "none";
  }

  double bounded(double weight) const {
    const double largest = parameters->largest_weight.value_or(INFINITY);
    return std::clamp(weight, parameters->is_signed ? -largest : least_weight, largest);
  }

  const ProjectionParameters* parameters;
  Index target;
  std::vector<Field> fields;

 private:
  using Shape = ProjectionParameters::Shape;
  static constexpr double least_weight = 1e-30;

  double number(const char* key) const { return number_in(*table_, key); }

  double change(double x, double y, double w, double trace) const {
    if (rule_ == "hebb") return y * x;
    if (rule_ == "oja") return y * (x - number("decay") * y * w);
    if (rule_ == "bcm") return y * (y - trace) * x;
    if (rule_ == "covariance")
      return (y - number("output_threshold")) * (x - number("input_threshold"));
    if (rule_ == "cpca") return y * (x - w);
    return rule_ == "trace" ? trace * (x - number("decay") * w) : 0;
  }

  std::vector<Offset> offsets_of(Index unit) const {
    return field_of(source_, wiring_->geometry(target), unit, *parameters, radius_);
  }

  /// With the weights of its shape, before any cropping is made up for.
  Field connections_of(Index unit) const {
    const ProjectionParameters& p = *parameters;
    const std::vector<Offset> offsets = offsets_of(unit);
    double centre = 0;
    double surround = 0;
    for (const Offset& offset : offsets) {
      centre += gaussian(offset.distance, p.sigma);
      surround += gaussian(offset.distance, p.surround_sigma);
    }
    const auto weight_at = [&](double distance) {
      if (p.shape == Shape::flat) return distance < p.inner_radius ? 0.0 : 1.0;
      const double less = gaussian(distance, p.surround_sigma) / surround;
      return gaussian(distance, p.sigma) / centre - (p.shape == Shape::centre_surround ? less : 0);
    };
    const Index r = units_in(std::max(p.radius.from, p.radius.to), source_);
    Field field;
    for (Index source = 0; source < p.source_count(); ++source) {
      const Index sheet = wiring_->sheet_index(p.from[source / std::ssize(p.delays)]);
      for (const auto& [dy, dx, distance, from] : offsets) {
        if (from < 0 || std::ranges::binary_search(wiring_->sheets[sheet].outside, from)) continue;
        field.push_back({source, sheet, p.delays[source % std::ssize(p.delays)], from,
                         (source * (2 * r + 1) + dy + r) * (2 * r + 1) + dx + r,
                         weight_at(distance)});
      }
    }
    return field;
  }

  const Wiring* wiring_;
  const Value* table_;
  SheetGeometry source_;
  std::string rule_;
  Image traces_;
  double radius_ = -1;
};

}  // namespace cortimap::reference
