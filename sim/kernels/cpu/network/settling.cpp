#include "sim/kernels/cpu/network/settling.hpp"

#include <algorithm>

namespace cortimap {
namespace {

template <class Inputs>
Index cost_of_all(const Inputs& inputs) {
  Index cost = 0;
  for (const auto& input : inputs) cost += cost_of(*input.link);
  return cost;
}

/// Sets each unit's value to what `compute(tile)` gives its lane.
template <class Compute>
void update(const TiledSheet& sheet, Index cost, std::vector<float>& by_unit,
            const Compute& compute) {
  sheet.for_each_tile(cost, [&](Index tile) {
    const Lanes lanes = compute(tile);
    const std::int32_t* units = &sheet.tiling.units()[tile * tile_size];
    for (Index lane = 0; lane < tile_size; ++lane) {
      if (units[lane] != Tiling::empty) by_unit[units[lane]] = lanes[lane];
    }
  });
}

/// Divides each value by the sheet's constant and what `add_divisors(tile, lanes)` adds to that.
template <class Add>
void divide_by(const TiledSheet& sheet, Index cost, std::vector<float>& values,
               const Add& add_divisors) {
  update(sheet, cost, values, [&](Index tile) {
    Lanes lanes = sheet.lanes_of(tile, values);
    Lanes divisors;
    divisors.fill(static_cast<float>(sheet.parameters->gain_constant));
    if (lanes != Lanes{}) add_divisors(tile, divisors);
    std::ranges::transform(lanes, divisors, lanes.begin(), std::divides{});
    return lanes;
  });
}

}  // namespace

void Settling::Input::add_to(Lanes& lanes, Index tile) const {
  if (!heeds_lesion) {
    link->projection.respond(tile, sources, strength, lanes.data());
    return;
  }
  for (std::size_t i = 0; i < sources.size(); ++i)
    link->lesioned[i].respond(tile, *sources[i], strength, lanes.data());
}

bool Settling::Input::only_inhibits() const {
  return strength < 0 && link->has_positive_inputs && !link->parameters->is_signed &&
         link->parameters->shape != ProjectionParameters::Shape::centre_surround;
}

bool Settling::Input::is_silent() const {
  return strength == 0 || std::ranges::all_of(sources, &Activity::is_silent);
}

Settling::Settling(Index index, const TiledSheet& sheet, const std::vector<TiledLink>& links,
                   Activities& activities, std::span<const float> image, Step step,
                   bool heeds_lesion)
    : sheet_(&sheet),
      activity_(activities[index].data()),
      step_(step),
      drive_(image.begin(), image.end()) {
  std::vector<Input> afferents;
  for (const TiledLink& link : links) {
    if (link.target != index) continue;
    const Input input{&link, link.sources_in(activities),
                      static_cast<float>(link.parameters->strength.at(step)),
                      heeds_lesion && !link.lesioned.empty()};
    if (link.is_in_loop) rounds_ = sheet.parameters->settling_steps;
    if (link.parameters->combination == ProjectionParameters::Combination::divide) {
      dividers_.push_back(input);
      continue;
    }
    (link.is_in_loop ? in_loop_ : afferents).push_back(input);
    if (link.is_in_loop &&
        std::ranges::min(link.sources, {}, &TiledLink::Source::sheet).sheet < index)
      forward_.push_back(input);
  }
  std::ranges::stable_sort(in_loop_, {}, &Input::only_inhibits);
  drive_.resize(sheet.geometry.units());
  add(afferents, drive_);
  excess_.resize(drive_.size());
  std::ranges::transform(drive_, sheet.thresholds, excess_.begin(), std::minus{});

  const bool is_read_early = !in_loop_.empty() || !dividers_.empty();
  if (!sheet.parameters->resets) {
    *activity_ = activities[index][1];
  } else if (is_read_early || sheet.parameters->time_constant > 1) {
    std::ranges::fill(activity_->values, 0.0F);
    std::ranges::fill(activity_->starts, 0);
  }
}

void Settling::add(const std::vector<Input>& inputs, std::vector<float>& by_unit) const {
  if (inputs.empty()) return;
  update(*sheet_, 2 * cost_of_all(inputs), by_unit, [&](Index tile) {
    Lanes lanes = sheet_->lanes_of(tile, by_unit);
    for (const Input& input : inputs) input.add_to(lanes, tile);
    return lanes;
  });
}

std::vector<float> Settling::drive() const {
  std::vector<float> whole = drive_;
  add(forward_, whole);
  return whole;
}

void Settling::add_loop_inputs() {
  if (std::ranges::all_of(in_loop_, &Input::is_silent)) {
    activity_->values = excess_;
    return;
  }
  const bool rectifies = sheet_->parameters->response->traits.is_silent_below_threshold;
  const auto inhibitors =
      rectifies ? std::ranges::find_if(in_loop_, &Input::only_inhibits) : in_loop_.end();
  update(*sheet_, cost_of_all(in_loop_), activity_->values, [&](Index tile) {
    Lanes lanes = sheet_->lanes_of(tile, excess_, -INFINITY);
    for (auto input = in_loop_.begin(); input != in_loop_.end(); ++input) {
      // Inhibition, which is most of the weights, cannot change a tile that is silent without it.
      if (input >= inhibitors && !any_positive(lanes)) break;
      input->add_to(lanes, tile);
    }
    return lanes;
  });
}

void Settling::divide() {
  const bool is_silent = std::ranges::all_of(dividers_, &Input::is_silent);
  divide_by(*sheet_, is_silent ? 1 : 2 * cost_of_all(dividers_), activity_->values,
            [&](Index tile, Lanes& divisors) {
              if (is_silent) return;
              for (const Input& divider : dividers_) divider.add_to(divisors, tile);
            });
}

void Settling::take_round() {
  const SheetParameters& parameters = *sheet_->parameters;
  std::vector<float>& values = activity_->values;
  if (parameters.time_constant > 1) before_ = values;
  add_loop_inputs();
  parameters.response->apply(step_, sheet_->geometry.columns, values);
  if (!dividers_.empty()) divide();
  if (parameters.time_constant > 1) {
    const auto renewal = static_cast<float>(1 / parameters.time_constant);
    std::ranges::transform(before_, values, values.begin(),
                           [&](float old, float now) { return old + renewal * (now - old); });
  }
  for (const Index unit : sheet_->silenced) values[unit] = 0;
}

void Settling::control_gain() {
  if (!sheet_->gain_pool) return;
  const Projection& pool = *sheet_->gain_pool;
  const float strength = static_cast<float>(sheet_->parameters->gain_strength) /
                         static_cast<float>(sheet_->parameters->gain_constant);
  const std::array<const Activity*, 1> own{activity_};
  divide_by(*sheet_, pool.weights_per_unit(), activity_->values, [&](Index tile, Lanes& divisors) {
    pool.respond(tile, own, strength, divisors.data());
  });
  activity_->publish();
}

void Settling::settle(std::span<Settling> loop) {
  for (Index left = std::ranges::max_element(loop, {}, &Settling::rounds_)->rounds_; left > 0;
       --left) {
    for (Settling& sheet : loop) {
      if (left <= sheet.rounds_) sheet.take_round();
    }
    for (const Settling& sheet : loop) {
      if (left <= sheet.rounds_) sheet.activity_->publish();
    }
  }
  for (Settling& sheet : loop) sheet.control_gain();
}

}  // namespace cortimap
