#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/probes/pattern_sweep.hpp"

namespace cortimap {

/// The key of a probe that names the units which it looks at closely.
class ChosenUnits {
 public:
  /// Without the key, it chooses rows x columns units that are spread evenly.
  void declare(const Schema& schema, const std::string& name, Index rows, Index columns,
               std::string_view meaning);

  /// As the window numbers them. Throws for one that is not there.
  std::vector<Index> in(const ProbedSheet& probed) const;
  /// Labelled with their places.
  Dimension dimension(const ProbedSheet& probed, std::string name) const;

 private:
  std::optional<std::vector<std::vector<Index>>> places_;
  std::string key_;
  Index rows_ = 1;
  Index columns_ = 1;
};

/// Labelled "contrast 0.5".
Dimension dimension_of(const FeatureAxis& axis, const std::string& prefix);
/// The median of those that are defined.
Measure median_measure(std::string name, std::vector<double> values, std::string long_name,
                       std::string units = "1");

}  // namespace cortimap
