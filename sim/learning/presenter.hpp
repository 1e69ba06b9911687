#pragma once

#include <functional>

#include "sim/kernels/block.hpp"
#include "sim/learning/lesion.hpp"
#include "sim/stimuli/stimulus.hpp"

namespace cortimap {

/// Shows a model its stimuli, a block at a time, as they come through the receptors.
class Presenter {
 public:
  /// The stimulus must outlive it.
  Presenter(const Stimulus& stimulus, const Lesion& lesion);

  /// How the steps are cut into blocks has no effect on learning. Where it can, a block ends on a
  /// `multiple`.
  void present(StepRange steps, const std::function<void(Block&)>& learn, Step multiple = 1) const;

  /// One stimulus, given in the data's own units, as it would come through.
  Matrix felt(std::span<const float> stimulus) const;

 private:
  const Stimulus* stimulus_;
  ReceptorLesion lesion_;
};

}  // namespace cortimap
