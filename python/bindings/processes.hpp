#pragma once

#include "python/bindings/user_code.hpp"
#include "sim/ranks/ranks.hpp"

namespace cortimap::python {

/// One rank, which hands runs of Python code to forked processes, as threads would wait for the
/// GIL.
class Processes : public Ranks {
 public:
  /// The code must outlive it.
  explicit Processes(const PythonCode& code) : code_(&code) {}

  void distribute(const Job& job, const Tasks& tasks, const Job::Stop& should_stop) override;

 private:
  const PythonCode* code_;
};

}  // namespace cortimap::python
