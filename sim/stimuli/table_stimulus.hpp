#pragma once

#include <memory>
#include <vector>

#include "sim/stimuli/stimulus.hpp"

namespace cortimap {

class Schema;

enum class Order { shuffled, random, sequential };

void declare_order(const Schema& schema, Order& order);

/// The rows of a table, one a step.
class TableStimulus : public Stimulus {
 public:
  TableStimulus(InputSpace space, std::shared_ptr<const Table> table, Order order, Seed seed);

  void fill(Step first, Matrix& stimuli) const override;
  void annotate(std::vector<std::int64_t>& labels, std::vector<float>& weights) const override;
  Table sample(Index count, Purpose purpose) const override;
  const Table* table() const override { return table_.get(); }

 private:
  Index row_at(Step step) const;

  std::shared_ptr<const Table> table_;
  Order order_;
  Seed seed_;
  mutable StepRange epoch_;  ///< the steps whose rows are in `epoch_rows_`
  mutable std::vector<Index> epoch_rows_;
  mutable std::vector<Index> filled_rows_;
};

/// The rows of a large table, for the batch rule, which takes no single steps. Its samples are
/// those that a TableStimulus would give.
class LargeTableStimulus : public Stimulus {
 public:
  LargeTableStimulus(InputSpace space, std::shared_ptr<const LargeTable> table, Seed seed);

  void fill(Step first, Matrix& stimuli) const override;
  Table sample(Index count, Purpose purpose) const override;
  const LargeTable* large_table() const override { return table_.get(); }

 private:
  std::shared_ptr<const LargeTable> table_;
  Seed seed_;
};

}  // namespace cortimap
