#include "sim/learning/lvq.hpp"

#include <algorithm>

#include "sim/config/schema.hpp"
#include "sim/kernels/cpu/denormals.hpp"
#include "sim/learning/weighted_rates.hpp"

namespace cortimap {

void Lvq::declare(const Schema& schema) {
  schema.add(
      "window", window, Range::zero_to_one(),
      "For LVQ2.1 and LVQ3: how near the border between two prototypes a stimulus must fall.");
  schema.add("epsilon", epsilon, Range::zero_to_one(),
             "For LVQ3: the share of the rate at which two right prototypes are pulled.");
}

void Lvq::learn(Codebook& codebook, const Block& block, std::span<const std::int64_t> classes,
                std::span<float> own_rates) const {
  const FlushDenormals flush;
  double least_ratio = (1 - window) / (1 + window);
  if (codebook.rule().metric == Metric::euclidean)
    least_ratio *= least_ratio;  // its scores are squared
  for (Index t = 0; t < block.size(); ++t) {
    if (block.labels[t] < 0) continue;
    const std::span<const float> x = block.stimuli.row(t);
    const auto [first, second] = codebook.compete_for_two(x);
    if (first.unit == no_winner) continue;
    const bool is_right = classes[first.unit] == block.labels[t];
    const float sign = is_right ? 1 : -1;
    const float rate = weighted_rate(block.rates[t], block, t);

    if (kind == Kind::lvq1) {
      codebook.move(first.unit, x, sign * rate);
    } else if (kind == Kind::olvq1) {
      float& own = own_rates[first.unit];
      if (own == 0) own = block.rates[t];
      const float step_size = sign * weighted_rate(own, block, t);
      codebook.move(first.unit, x, step_size);
      own = std::min(block.rates[t], own / (1 + step_size));
    } else if (second.unit != no_winner) {
      const bool second_is_right = classes[second.unit] == block.labels[t];
      if (is_right != second_is_right && first.score > least_ratio * second.score) {
        codebook.move(first.unit, x, sign * rate);
        codebook.move(second.unit, x, -sign * rate);
      } else if (kind == Kind::lvq3 && is_right && second_is_right) {
        for (const Index unit : {first.unit, second.unit})
          codebook.move(unit, x, static_cast<float>(epsilon) * rate);
      }
    }
  }
}

}  // namespace cortimap
