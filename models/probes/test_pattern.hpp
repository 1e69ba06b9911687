#pragma once

#include "models/probes/pattern_sweep.hpp"

namespace cortimap {

/// The keys `vary` and `pattern` of a probe: what it shows, and which features of that change.
struct TestPattern {
  Builder<Pattern> pattern;
  std::vector<FeatureAxis> axes;

  /// `role` begins the help of `vary`. The others are the defaults.
  void declare(const Schema& schema, Value::Entries features, std::string_view role,
               std::string_view kind = "gratings");
  /// Throws if the pattern, or the model's input, lacks one of the features.
  std::unique_ptr<Pattern> build(Context& context) const;

  /// Of its pattern.
  bool has(const std::string& feature) const;

 private:
  std::string key_;                ///< of `vary`
  std::vector<std::string> keys_;  ///< those of the pattern
};

}  // namespace cortimap
