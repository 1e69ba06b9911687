#pragma once

#include <functional>
#include <string>
#include <vector>

#include "experiment/claims/claim.hpp"

namespace cortimap {

/// A check, as it came out in one condition.
struct Outcome {
  std::vector<double> by_seed;  ///< with `versus`, compared seed by seed
  double value = undefined;     ///< the statistic
  bool passes = false;

  /// "0.884 +- 0.012", or "19 of 20" with the mean.
  std::string text(const Check& check) const;
};

/// Gives a reading of a named condition, for each seed.
using Readings = std::function<std::vector<double>(const Reading&)>;

/// An undefined value never passes.
Outcome evaluate(const Check& check, const std::string& condition, const Readings& readings);

struct Verdict {
  enum class Result { pass, miss, skipped };
  struct Trial {
    std::string condition;
    std::vector<Outcome> outcomes;  ///< one for each check
  };

  std::string config;  ///< its name
  std::string title;
  std::string description;
  Claim claim;
  Result result = Result::skipped;
  std::string reason;  ///< for a miss or a skip
  std::vector<Trial>
      trials;  ///< the claim's own condition, then its controls; empty if nothing was measured
  std::string picture;  ///< PNG bytes: the first seed of each condition

  /// Sets the trials and the result: the claim's condition must pass every check, and each control
  /// must miss one.
  void judge(const Readings& readings);
  std::string result_name() const;
};

std::string to_text(const std::vector<Verdict>& verdicts);
/// "12 passed, 1 missed, 2 skipped"
std::string tally(const std::vector<Verdict>& verdicts);
std::string to_json(const std::vector<Verdict>& verdicts, const Path& page);

}  // namespace cortimap
