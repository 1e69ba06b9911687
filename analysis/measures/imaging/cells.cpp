#include "analysis/measures/imaging/cells.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>

#include "analysis/measures/imaging/curves.hpp"
#include "analysis/measures/statistics.hpp"
#include "sim/core/memory.hpp"
#include "sim/core/parallel.hpp"
#include "sim/core/random.hpp"

namespace cortimap {
namespace {

using std::numbers::pi;

/// Of two orientations from 0 to pi.
double difference(double a, double b) { return std::min(std::abs(a - b), pi - std::abs(a - b)); }

/// Over all pairs, without visiting each.
double mean_difference(std::vector<double> angles) {
  std::ranges::sort(angles);
  const Index count = std::ssize(angles);
  std::vector<double> sums(count + 1);
  std::partial_sum(angles.begin(), angles.end(), sums.begin() + 1);
  double total = 0;
  for (Index i = 0; i < count; ++i) {
    const Index far = std::ranges::upper_bound(angles, angles[i] + pi / 2) - angles.begin();
    total += sums[far] - sums[i] - (far - i) * angles[i];
    total += (count - far) * (pi + angles[i]) - (sums[count] - sums[far]);
  }
  return 2 * total / static_cast<double>(count * (count - 1));
}

std::vector<double> shuffled(const std::vector<double>& angles, Index draw) {
  std::vector<Index> order(angles.size());
  std::iota(order.begin(), order.end(), 0);
  RandomStream(1, Purpose::probe, draw).shuffle(order);
  std::vector<double> result(angles.size());
  std::ranges::transform(order, result.begin(), [&](Index cell) { return angles[cell]; });
  return result;
}

class Population {
 public:
  explicit Population(const Cells& cells) : places_(cells.places), unit_mm_(cells.unit_mm) {
    std::vector<double> distances(places_.size());
    parallel_for(places_.size(),
                 [&](Index i) { distances[i] = places_.distance_to_nearest(places_[i]); });
    gap_ = median(std::move(distances));
    for (const double angle : cells.preferences) {
      angles_.push_back(angle - pi * std::floor(angle / pi));
      z_.push_back(std::polar(1.0, 2 * angle));
    }
  }

  /// Gives the probability of so much clustering by chance.
  double observe_clustering(Snapshot& snapshot) const {
    std::vector<std::pair<Index, Index>> near;
    for_each_pair(bin_width(), [&](Index a, Index b, double) { near.emplace_back(a, b); });
    const double of_all = mean_difference(angles_);
    const auto clustering = [&](const std::vector<double>& angles) {
      double sum = 0;
      for (const auto& [a, b] : near) sum += difference(angles[a], angles[b]);
      return 1 - sum / static_cast<double>(near.size()) / of_all;
    };
    const double found = clustering(angles_);
    constexpr Index shuffles = 999;
    std::vector<double> by_chance(shuffles);
    parallel_for(shuffles, [&](Index i) { by_chance[i] = clustering(shuffled(angles_, i)); });
    const double p =
        share(1 + shuffles - std::ranges::count_if(by_chance, [&](double x) { return x < found; }),
              1 + shuffles);
    std::ranges::sort(by_chance);
    const char* const why = of_all > 1e-9 ? "" : "all cells prefer the same orientation";
    snapshot.measures.insert(
        snapshot.measures.end(),
        {{"cell_count", static_cast<double>(places_.size()), "cells"},
         {"cell_distance", length(gap_), "median distance to the nearest cell", length_units()},
         Measure{"clustering", found,
                 "1 - difference of preference between near cells / between all"}
             .unless(why),
         Measure{"clustering_shuffled", by_chance[shuffles * 95 / 100],
                 "what 95% of shuffles stay under"}
             .unless(why),
         Measure{"clustering_p", p, "share of shuffles that cluster as much"}.unless(why)});
    return p;
  }

  void add_differences(Arrays& maps) const {
    constexpr Index bins = 12;
    const std::vector<double> control = shuffled(angles_, 0);
    std::vector<double> counts(bins);
    std::vector<double> measured(bins);
    std::vector<double> by_chance(bins);
    for_each_pair(bins * bin_width(), [&](Index a, Index b, double distance) {
      const Index bin = std::min(bins - 1, static_cast<Index>(distance / bin_width()));
      ++counts[bin];
      measured[bin] += difference(angles_[a], angles_[b]);
      by_chance[bin] += difference(control[a], control[b]);
    });
    Curves curves{"preference_difference", "mean difference of preference", "degrees", "distance",
                  length_units()};
    for (Index bin = 0; bin < bins; ++bin) {
      curves.x.push_back(length((bin + 0.5) * bin_width()));
      measured[bin] *= 180 / pi / counts[bin];
      by_chance[bin] *= 180 / pi / counts[bin];
    }
    curves.add("measured", measured);
    curves.add("shuffled", by_chance);
    curves.append_to(maps);
  }

  Measure homogeneity() const {
    constexpr double sigma_mm = 0.18;
    Measure measure{"cell_homogeneity", undefined,
                    "mean local homogeneity of the cells, over 0.18 mm"};
    if (!unit_mm_) return std::move(measure).unless("the unit of the places is not known");
    measure.value = mean_over_cells([&](Index i) {
      const auto [sum, weight] = around(places_[i], sigma_mm / *unit_mm_);
      return std::abs(sum) / weight;
    });
    return measure;
  }

  MapOfCells interpolation() const {
    const double sigma = best_sigma();
    const double pixel = sigma / 2;
    const Place size = places_.extent() / pixel + Place(2, 2);
    require_memory(size.real() * size.imag() * 500, "the map between the cells");
    const PixelGrid grid{static_cast<Index>(size.imag()), static_cast<Index>(size.real())};
    Field z(grid.pixels());
    parallel_for(grid.rows, [&](Index row) {
      for (Index column = 0; column < grid.columns; ++column) {
        const auto [sum, weight] = around(places_.low_corner() + pixel * Place(column, row), sigma);
        const bool is_near_a_cell = weight >= std::exp(-2.0);
        z[row * grid.columns + column] = sum / (is_near_a_cell ? weight : undefined);
      }
    });
    ImagedMap imaged{
        {{{"row", grid.rows}, {"column", grid.columns}}, false, std::move(z), {}, false}};
    if (unit_mm_) imaged.pixel_mm = pixel * *unit_mm_;
    return {std::move(imaged), places_.low_corner(), pixel, sigma};
  }

  void add_table(Arrays& maps) const {
    std::vector<float> places;
    for (Index i = 0; i < places_.size(); ++i) {
      places.push_back(static_cast<float>(length(places_[i].real())));
      places.push_back(static_cast<float>(length(places_[i].imag())));
    }
    const Dimension cell{"cell", places_.size()};
    maps.push_back({"cell_places",
                    {cell, Dimension::labelled("cell_axis", {"x", "y"})},
                    std::move(places),
                    "place",
                    length_units()});
    maps.push_back({"cell_preferences",
                    {cell},
                    std::vector<float>(angles_.begin(), angles_.end()),
                    "preferred orientation",
                    "rad"});
  }

 private:
  double bin_width() const { return 3 * gap_; }
  double length(double in_units) const { return in_units * unit_mm_.value_or(1); }
  std::string length_units() const { return unit_mm_ ? "mm" : "1"; }

  template <class Use>
  void for_each_pair(double farthest, const Use& use) const {
    for (Index a = 0; a < places_.size(); ++a) {
      places_.for_each_within(places_[a], farthest, [&](Index b, double distance) {
        if (a < b) use(a, b, distance);
      });
    }
  }

  template <class Value>
  double mean_over_cells(const Value& value) const {
    std::vector<double> values(places_.size());
    parallel_for(places_.size(), [&](Index i) { values[i] = value(i); });
    return mean(values);
  }

  /// The Gaussian's sum of exp(2i preference), and of its weights.
  std::pair<std::complex<double>, double> around(Place place, double sigma,
                                                 Index without = -1) const {
    std::complex<double> sum;
    double weights = 0;
    places_.for_each_within(place, 4 * sigma, [&](Index cell, double distance) {
      if (cell == without) return;
      const double weight = std::exp(-square(distance / sigma) / 2);
      sum += weight * z_[cell];
      weights += weight;
    });
    return {sum, weights};
  }

  /// That which best tells each cell's preference from the others'.
  double best_sigma() const {
    std::pair<double, double> best{pi, gap_};
    for (int step = 0; step <= 6; ++step) {
      const double sigma = gap_ * std::exp2(step / 2.0);
      const double error = mean_over_cells([&](Index i) {
        const auto [sum, weight] = around(places_[i], sigma, i);
        return weight > 0 ? std::abs(std::arg(sum * std::conj(z_[i]))) : pi / 2;
      });
      best = std::min(best, {error, sigma});
    }
    return best.second;
  }

  Places places_;
  std::optional<double> unit_mm_;
  double gap_ = 0;  ///< the median distance between neighbours
  std::vector<double> angles_;
  Field z_;
};

}  // namespace

MapOfCells observe_cells(const Cells& cells, Snapshot& snapshot) {
  const Population population(cells);
  const double p = population.observe_clustering(snapshot);
  snapshot.measures.push_back(population.homogeneity());
  population.add_table(snapshot.maps);
  population.add_differences(snapshot.maps);
  MapOfCells map = population.interpolation();
  if (p > 0.01)
    map.imaged.evidence.why_no_columns = "neighbouring cells agree no more than shuffled ones";
  return map;
}

}  // namespace cortimap
