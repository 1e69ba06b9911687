#include "experiment/imaging/contrasts.hpp"

#include <algorithm>
#include <numbers>

#include <fmt/ranges.h>

#include "analysis/measures/statistics.hpp"
#include "sim/core/error.hpp"
#include "sim/core/parallel.hpp"
#include "sim/core/spelling.hpp"

namespace cortimap {
namespace {

using Kind = MapFiles::Kind;
/// Of each stimulus's response. Those of blanks are 0.
using Weights = std::vector<std::complex<double>>;

/// That give z of the least-squares fit a + Re(z exp(-i harmonic angle)). Empty if the angles are
/// too few for it.
Weights harmonic_weights(const std::vector<double>& degrees, int harmonic) {
  const auto wave = [&](double angle) {
    return std::polar(1.0, harmonic * angle * std::numbers::pi / 180);
  };
  const std::vector<double> shown = unmasked(degrees);
  const auto count = static_cast<double>(shown.size());
  std::complex<double> centre;
  for (const double angle : shown) centre += wave(angle) / count;
  double spread = 0;
  std::complex<double> skew;
  for (const double angle : shown) {
    spread += std::norm(wave(angle) - centre);
    skew += (wave(angle) - centre) * (wave(angle) - centre);
  }
  const double determinant = square(spread) - std::norm(skew);
  if (determinant <= 0.01 * square(count)) return {};
  Weights weights(degrees.size());
  std::ranges::transform(degrees, weights.begin(), [&](double angle) {
    const auto u = wave(angle) - centre;
    return std::isnan(angle) ? 0 : 2.0 * (spread * u - skew * std::conj(u)) / determinant;
  });
  return weights;
}

Weights weights_of(const Responses& responses, const MapFiles& files) {
  const std::vector<double>& stimuli = responses.stimuli;
  if (files.kind != Kind::ocular_dominance && files.kind != Kind::retinotopy) {
    Weights weights = harmonic_weights(stimuli, 2);
    if (!weights.empty()) return weights;
    throw Error(
        "{}: its angles ({} degrees) cannot tell a preference, which takes 3 orientations or more, "
        "well apart",
        files.map, fmt::join(unmasked(stimuli), ", "));
  }
  const auto pair = files.kind == Kind::retinotopy ? Weights{1, {0, 1}} : Weights{-1, 1};
  Weights weights(stimuli.size());
  for (const int member : {0, 1}) {
    const auto count = static_cast<double>(std::ranges::count(stimuli, member));
    if (count == 0) throw Error("{} must list both of the pair", spelt_option("stimuli"));
    for (std::size_t i = 0; i < stimuli.size(); ++i) {
      if (stimuli[i] == member) weights[i] = pair[member] / count;
    }
  }
  return weights;
}

/// With `is_relative`, a pixel whose responses are all the same gives exactly 0.
std::complex<double> weighted(const Responses& responses, const Weights& weights, Index pixel,
                              Responses::Trials which = Responses::Trials::all,
                              bool is_relative = true) {
  std::complex<double> sum;
  std::optional<double> origin;
  for (Index i = 0; i < std::ssize(weights); ++i) {
    if (weights[i] == 0.0) continue;
    const double response = responses.mean(i, pixel, which);
    if (!origin) origin = is_relative ? response : 0;
    sum += weights[i] * (response - *origin);
  }
  return sum;
}

/// Of a few thousand unmasked pixels. Medians are proof against vessels.
template <class Value>
double typical(const Responses& responses, const std::vector<bool>& mask, const Value& value) {
  std::vector<double> values;
  const Index pixels = responses.grid.pixels();
  for (Index pixel = 0; pixel < pixels; pixel += 1 + 2 * (pixels / 8192)) {
    if (mask.empty() || mask[pixel]) values.push_back(value(pixel));
  }
  return median(unmasked(std::move(values)));
}

/// Directions, or trials, that are taken for orientations would give a map of something else. They
/// show as a pattern in a higher harmonic. Differences between pixels leave out slow trends.
void refuse_repeating(const Responses& responses, const MapFiles& files,
                      const std::vector<bool>& mask) {
  const Index count = std::ssize(responses.stimuli);
  const Index lag = 1 + responses.grid.columns / 32;
  const auto strength = [&](int repeats) {
    const Weights weights = harmonic_weights(responses.stimuli, 2 * repeats);
    return typical(responses, mask, [&](Index pixel) {
      if (pixel % responses.grid.columns < lag || (!mask.empty() && !mask[pixel - lag]))
        return undefined;
      const double change =
          std::abs(weighted(responses, weights, pixel) - weighted(responses, weights, pixel - lag));
      return change > 0 ? change : undefined;
    });
  };
  const double as_taken = strength(1);
  for (int repeats = 2; repeats <= std::min<Index>(count / 3, 12); ++repeats) {
    if (count % repeats != 0 || !(strength(repeats) > 1.2 * std::fmax(as_taken, 0))) continue;
    throw Error(
        "{0}: its responses repeat every {1} frames. If those are trials, give {2}{1}; if they are "
        "directions, give {3}; otherwise list the angles with {4}",
        files.map, count / repeats, spelt("--stimuli ", "stimuli="),
        spelt("--as direction", "kind=\"direction\""), spelt_option("stimuli"));
  }
}

/// Intrinsic signals are a darkening. Blanks show it.
bool darkens(const Responses& responses, const std::vector<bool>& mask) {
  const auto count = static_cast<double>(responses.stimuli.size());
  const auto shown = static_cast<double>(unmasked(responses.stimuli).size());
  if (shown == count) return false;
  Weights weights(responses.stimuli.size());
  std::ranges::transform(responses.stimuli, weights.begin(), [&](double stimulus) {
    return std::isnan(stimulus) ? 1 / (shown - count) : 1 / shown;
  });
  return typical(responses, mask,
                 [&](Index pixel) { return weighted(responses, weights, pixel).real(); }) < 0;
}

}  // namespace

Contrasts::Contrasts(const Responses& responses, const MapFiles& files,
                     const std::vector<bool>& mask, std::vector<std::string>& assumptions) {
  const PixelGrid& grid = responses.grid;
  const bool is_response = files.kind != Kind::retinotopy;
  const bool is_dark = is_response && (files.darkens || darkens(responses, mask));
  const auto map_of = [&](const Weights& weights, Responses::Trials which) {
    Field map(grid.pixels());
    parallel_for(grid.rows, [&](Index row) {
      for (Index pixel = row * grid.columns; pixel < (row + 1) * grid.columns; ++pixel)
        map[pixel] =
            (is_dark ? -1.0 : 1.0) * weighted(responses, weights, pixel, which, is_response);
    });
    return map;
  };
  const Weights weights = weights_of(responses, files);
  if (files.kind == Kind::orientation && !responses.are_stimuli_listed)
    refuse_repeating(responses, files, mask);

  of_all.real.resize(grid.rows, grid.columns);
  const Field all = map_of(weights, Responses::Trials::all);
  std::ranges::transform(all, of_all.real.values.begin(),
                         [](auto z) { return static_cast<float>(z.real()); });
  if (files.kind != Kind::ocular_dominance) {
    of_all.imaginary.resize(all.size());
    std::ranges::transform(all, of_all.imaginary.begin(),
                           [](auto z) { return static_cast<float>(z.imag()); });
  }
  if (responses.trials > 1 && is_response)
    halves = {map_of(weights, Responses::Trials::odd), map_of(weights, Responses::Trials::even)};
  if (files.kind == Kind::direction) {
    if (std::ranges::none_of(responses.stimuli,
                             [](double angle) { return angle < 0 || angle >= 180; }))
      throw Error("{}: all its angles are under 180 degrees, so they are orientations", files.map);
    direction = map_of(harmonic_weights(responses.stimuli, 1), Responses::Trials::all);
  }

  std::string order = fmt::format("at {:g} degrees", fmt::join(unmasked(responses.stimuli), ", "));
  if (files.kind == Kind::ocular_dominance)
    order = responses.are_stimuli_listed ? "as listed" : "the left eye first";
  if (!is_response) order = responses.are_stimuli_listed ? "as listed" : "the altitude first";
  assumptions.push_back(fmt::format("{}: {}, {}", files.map, responses.description, order));
  if (is_response)
    assumptions.push_back(
        fmt::format("activity is taken to {} its values", is_dark ? "lower" : "raise"));
}

}  // namespace cortimap
