#pragma once

#include <span>
#include <vector>

#include "sim/core/matrix.hpp"
#include "sim/kernels/codebook.hpp"

/// How well a map represents its stimuli. Stimuli with no winner are left out of every measure.
namespace cortimap {

/// Over the components that both have, the short way round for those with a period above 0.
double distance_between(std::span<const float> a, std::span<const float> b,
                        std::span<const float> periods = {});

/// The mean distance from a stimulus to its winner.
double quantisation_error(const Matrix& weights, const Matrix& stimuli, const Winners& winners,
                          std::span<const float> periods = {});
/// The share of stimuli whose two best units do not touch, at a side or a corner.
double topographic_error(const Lattice& lattice, const Winners& best_two);
/// How many stimuli each unit wins.
std::vector<std::int64_t> hits(Index units, const Winners& winners);
/// Each unit's mean distance from its neighbours in input space.
std::vector<float> u_matrix(const Lattice& lattice, const Matrix& weights,
                            std::span<const float> periods = {});

}  // namespace cortimap
