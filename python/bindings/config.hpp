#pragma once

#include "experiment/run/branch.hpp"
#include "python/bindings/user_code.hpp"

namespace cortimap::python {

/// A config, with the code that it may run, and the stored state that its runs go on from, if any.
struct Config {
  mutable PythonCode code;
  Value value;
  std::optional<Path> parent_log;
  std::optional<Step> parent_step;

  explicit Config(const nb::object& allowed) : code(allowed) {}
  Config(nb::handle given, const nb::object& allowed, const std::optional<std::string>& condition,
         const std::optional<Path>& log, std::optional<Step> step);

  /// Generated stimuli give way with all their keys. A file's keep theirs, such as the scaling.
  void take_stimuli_from(const Path& file);
  void take_stimuli_from_code(const std::string& name);
  /// These two need the code to be in use.
  std::optional<BranchPoint> parent() const;
  Value whole() const;
};

}  // namespace cortimap::python
