#pragma once

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>
#include <vector>

#include "sim/network/network.hpp"
#include "tests/reference/projection.hpp"

namespace cortimap::reference {

/// A network as its equations read: every connection visited, in double precision.
class PlainNetwork {
 public:
  /// sheet x steps ago
  using History = std::vector<std::deque<Image>>;

  /// It takes random first weights from the network, and rules and responses from the config.
  PlainNetwork(const Network& network, const Value& config)
      : wiring_(&network.wiring()), config_(&config), together_(wiring_->loops()) {
    for (Index i = 0; i < sheet_count(); ++i) {
      const SheetParameters& sheet = wiring_->sheets[i];
      thresholds.emplace_back(wiring_->geometry(i).units(), sheet.threshold.from);
      averages.emplace_back(wiring_->geometry(i).units(), sheet.target_activity);
    }
    projections.reserve(wiring_->projections.size());
    for (const ProjectionParameters& own : wiring_->projections)
      projections.emplace_back(*wiring_, own, *config.find({"projection", own.name}));
    for (const std::vector<Index>& group : wiring_->groups()) {
      for (const Index i : group)
        projections[i].start(network.weights(i, false).fields, std::ssize(group));
    }
    history_ = at_rest();
  }

  /// Each sheet's response to the last frame of a film, from rest.
  std::vector<Image> respond(const Matrix& film) const {
    History history = at_rest();
    for (Index frame = 0; frame < film.rows; ++frame) show(film.row(frame), history);
    std::vector<Image> latest(history.size());
    std::ranges::transform(history, latest.begin(), [](const auto& own) { return own.front(); });
    return latest;
  }

  void learn(std::span<const float> stimulus) {
    show(stimulus, history_);
    for (const std::vector<Index>& group : wiring_->groups()) {
      const Index sheet = projections[group.front()].target;
      for (Index unit = 0; unit < wiring_->geometry(sheet).units(); ++unit) {
        bool has_learnt = false;
        for (const Index i : group)
          has_learnt |= exists(sheet, unit) && projections[i].learn(unit, history_, step_);
        if (has_learnt) normalise(group, unit);
      }
    }
    for (Index i = 0; i < sheet_count(); ++i) adapt(i);
    ++step_;
    for (const std::vector<Index>& group : wiring_->groups()) {
      bool is_resized = false;
      for (const Index i : group) is_resized |= projections[i].resize(step_);
      const Index units = wiring_->geometry(projections[group.front()].target).units();
      for (Index unit = 0; is_resized && unit < units; ++unit) normalise(group, unit);
    }
    for (PlainProjection& projection : projections) projection.resize(step_);
  }

  std::vector<PlainProjection> projections;
  std::vector<Image> thresholds;
  std::vector<Image> averages;

 private:
  Index sheet_count() const { return std::ssize(wiring_->sheets); }
  bool exists(Index sheet, Index unit) const {
    return !std::ranges::binary_search(wiring_->sheets[sheet].outside, unit);
  }

  History at_rest() const {
    constexpr Index longest_delay = 4;
    History history(sheet_count());
    for (Index i = 0; i < sheet_count(); ++i)
      history[i].assign(longest_delay + 1, Image(wiring_->geometry(i).units()));
    return history;
  }

  void show(std::span<const float> stimulus, History& history) const {
    for (Index i = 0; i < sheet_count(); ++i) {
      const Image last = history[i].front();
      history[i].push_front(wiring_->sheets[i].resets ? Image(last.size()) : last);
    }
    for (Index first = 0, end = 1; first < sheet_count(); first = end++) {
      while (end < sheet_count() && together_[first][end]) ++end;
      settle(first, end, stimulus, history);
      if (wiring_->is_input(first)) stimulus = stimulus.subspan(history[first][0].size());
    }
  }

  void settle(Index first, Index end, std::span<const float> image, History& history) const {
    const auto rounds = [&](Index i) {
      return together_[i][i] ? wiring_->sheets[i].settling_steps : 1;
    };
    Index most = 0;
    for (Index i = first; i < end; ++i) most = std::max(most, rounds(i));
    for (Index left = most; left > 0; --left) {
      std::vector<Image> next(end);
      for (Index i = first; i < end; ++i)
        next[i] = left <= rounds(i) ? round_of(i, image, history) : history[i][0];
      for (Index i = first; i < end; ++i) history[i][0] = next[i];
    }
    for (Index i = first; i < end; ++i) {
      if (wiring_->sheets[i].gain_control) control_gain(i, history[i][0]);
    }
  }

  Image round_of(Index sheet, std::span<const float> image, const History& history) const {
    const SheetParameters& own = wiring_->sheets[sheet];
    const Value& table = *config_->find({"sheet", own.name});
    Image y = history[sheet][0];
    for (Index unit = 0; unit < std::ssize(y); ++unit) {
      double input = wiring_->is_input(sheet) ? image[unit] : 0;
      std::optional<double> divisor;
      for (const PlainProjection& projection : projections) {
        if (projection.target != sheet) continue;
        const double output = projection.output(unit, history, step_);
        if (projection.parameters->combination == ProjectionParameters::Combination::divide) {
          divisor = divisor.value_or(own.gain_constant) + output;
        } else {
          input += output;
        }
      }
      const double wanted = response(table, input - thresholds[sheet][unit]) / divisor.value_or(1);
      y[unit] = exists(sheet, unit) ? y[unit] + (wanted - y[unit]) / own.time_constant : 0;
    }
    return y;
  }

  static double response(const Value& table, double u) {
    const std::string kind = word_in(table, "response", "rectify");
    if (kind == "linear") return u;
    if (kind == "clip") return std::clamp(u / number_in(table, "response_width"), 0.0, 1.0);
    if (kind == "sigmoid") return 1 / (1 + std::exp(-u / number_in(table, "response_width")));
    return std::pow(std::max(u, 0.0), kind == "power" ? number_in(table, "exponent") : 1);
  }

  void control_gain(Index sheet, Image& y) const {
    const SheetParameters& own = wiring_->sheets[sheet];
    const SheetGeometry geometry = wiring_->geometry(sheet);
    const Image before = y;
    for (Index unit = 0; unit < geometry.units(); ++unit) {
      double sum = 0;
      double total = 0;
      for (const Offset& offset : field_of(geometry, geometry, unit, {}, own.gain_radius)) {
        const double weight = gaussian(offset.distance, own.gain_sigma);
        sum += offset.from >= 0 ? weight * before[offset.from] : 0;
        total += weight;
      }
      y[unit] /= own.gain_constant + own.gain_strength * sum / total / own.gain_constant;
    }
  }

  void adapt(Index sheet) {
    const SheetParameters& own = wiring_->sheets[sheet];
    for (Index unit = 0; unit < std::ssize(averages[sheet]); ++unit) {
      double& average = averages[sheet][unit];
      average = own.smoothing * average + (1 - own.smoothing) * history_[sheet][0][unit];
      if (!own.homeostasis) thresholds[sheet][unit] = own.threshold.at(step_ + 1);
      if (own.homeostasis && exists(sheet, unit))
        thresholds[sheet][unit] += own.homeostasis_rate * (average - own.target_activity);
    }
  }

  void normalise(const std::vector<Index>& group, Index unit) {
    using Normalisation = ProjectionParameters::Normalisation;
    const auto for_each_weight = [&](const auto& use) {
      for (const Index i : group) {
        for (Connection& connection : projections[i].fields[unit])
          use(projections[i], connection.weight);
      }
    };
    const Normalisation kind = projections[group.front()].parameters->normalisation;
    if (kind == Normalisation::divisive) {
      double size = 0;
      for_each_weight([&](const PlainProjection&, double w) { size += std::abs(w); });
      for_each_weight([&](const PlainProjection& own, double& w) { w = own.bounded(w / size); });
    }
    if (kind != Normalisation::subtractive) return;
    // The one shift that gives the sum 1 within the bounds, by bisection.
    double shift = 0;
    for (int halving = 0; halving < 32; ++halving) {
      double sum = 0;
      for_each_weight([&](const PlainProjection& own, double w) { sum += own.bounded(w + shift); });
      shift += std::ldexp(sum > 1 ? -2 : 2, -halving);
    }
    for_each_weight([&](const PlainProjection& own, double& w) { w = own.bounded(w + shift); });
  }

  const Wiring* wiring_;
  const Value* config_;
  std::vector<std::vector<bool>> together_;
  History history_;
  Step step_ = 0;
};

}  // namespace cortimap::reference
