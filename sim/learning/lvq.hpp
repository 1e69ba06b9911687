#pragma once

#include <vector>

#include "sim/kernels/codebook.hpp"

namespace cortimap {

class Schema;

/// Learning vector quantisation (Kohonen 1990). Each unit is a prototype of one class. To pull it
/// by a is w += a (x - w), and to push it is to pull by -a. The two nearest prototypes lie at the
/// distances d1 <= d2, and x is in their window if d1 / d2 > (1 - window) / (1 + window).
///
///     LVQ1     the nearest is pulled if its class is right, and pushed if not
///     OLVQ1    the same with a rate of its own, which falls to a / (1 + a) or rises to a / (1 - a)
///     LVQ2.1   in the window, if just one of the two is right, it is pulled and the other pushed
///     LVQ3     as LVQ2.1; and if both are right, both are pulled by epsilon a
struct Lvq {
  enum class Kind { lvq1, olvq1, lvq2_1, lvq3 };

  Kind kind = Kind::lvq1;
  double window = 0.3;
  double epsilon = 0.1;

  void declare(const Schema& schema);

  /// `own_rates` are OLVQ1's, for each unit: 0 until it first learns, and never above the step's
  /// rate. A stimulus with no label is passed over. The block's rates must not be weighted yet.
  void learn(Codebook& codebook, const Block& block, std::span<const std::int64_t> classes,
             std::span<float> own_rates) const;
};

}  // namespace cortimap
