#pragma once

#include <memory>
#include <vector>

#include "sim/kernels/block.hpp"
#include "sim/network/response_request.hpp"
#include "sim/network/wiring.hpp"

namespace cortimap {

/// Sheets of rate-coded units, joined by local projections. For each stimulus, sheet by sheet:
///
///     drive         A = the sum of strength x (W x) over the projections from other sheets
///     settling      from y = 0, repeat y = max(0, A + the sum of strength x (W y) - threshold)
///     gain control  y = y / (constant + strength x the local mean of y / constant)
///
/// and then, once for all:
///
///     learning      w += rate / n x y x, after which each unit's weights in a projection sum to 1
///     homeostasis   average += (1 - smoothing)(y - average); threshold += rate (average - target)
///
/// This is the interface of a back end, which owns the layout of the weights. Sheets and
/// projections are numbered as in `wiring()`, and a stimulus is the images of the input sheets.
class Network {
 public:
  /// For each unit of a sheet.
  struct Excitability {
    std::vector<float> thresholds;
    std::vector<float> averages;
  };
  /// Of a projection that learns.
  struct Weights {
    Matrix fields;            ///< unit x (source, y, x); zero where there is no connection
    std::vector<float> sums;  ///< what each field is yet to be divided by; or none
  };

  /// The wiring must have been checked.
  static std::unique_ptr<Network> on_cpu(Wiring wiring, Seed seed);
  virtual ~Network() = default;

  virtual const Wiring& wiring() const = 0;
  /// Takes other parameters, and keeps what was learnt. The two wirings must have the same state.
  virtual void rewire(Wiring wiring) = 0;
  /// Replaces all lesions. The stimuli will have no activity at these receptors.
  virtual void silence(Index sheet, std::vector<Index> units,
                       const std::vector<Index>& receptors) = 0;

  virtual void learn(const Block& block) = 0;
  /// stimulus x unit.
  virtual Matrix respond(const Matrix& stimuli, const ResponseRequest& request) const = 0;

  virtual Excitability excitability(Index sheet) const = 0;
  virtual void set_excitability(Index sheet, Excitability values) = 0;
  /// Only weights `as_stored`, with their sums, go on bit for bit.
  virtual Weights weights(Index projection, bool as_stored) const = 0;
  virtual std::vector<float> field(Index projection, Index unit) const = 0;
  virtual void set_weights(Index projection, std::span<const float> fields,
                           std::span<const float> sums) = 0;
};

}  // namespace cortimap
