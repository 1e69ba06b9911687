#pragma once

#include "models/subject.hpp"
#include "python/bindings/conversions.hpp"
#include "sim/config/user_code.hpp"
#include "sim/learning/schedule.hpp"

/// The engine's side of parts that users write in Python. The other side is cortimap/_code.py.
namespace cortimap {
class Probe;
}

namespace cortimap::python {

/// A Python object that may be copied and dropped without the GIL.
class Held {
 public:
  explicit Held(nb::object object);
  const nb::object& operator*() const { return *object_; }
  const nb::object* operator->() const { return object_.get(); }

 private:
  std::shared_ptr<nb::object> object_;
};

/// Throws a UserCodeError with the traceback of the exception that is being handled.
[[noreturn]] void rethrow_for_engine(const nb::python_error& failure, std::optional<Step> step);

/// Does the work with the GIL. `step` is the one that the model is about to learn, if it is.
template <class Work>
auto in_python(const Work& work, std::optional<Step> step = {}) {
  const nb::gil_scoped_acquire locked;
  try {
    return work();
  } catch (const nb::python_error& failure) {
    rethrow_for_engine(failure, step);
  }
}

/// Finds code through a `Code` of cortimap/_code.py.
class PythonCode : public UserCode {
 public:
  explicit PythonCode(nb::object code) : code_(std::move(code)) {}

  std::any kind(Role role, const Value& name) override;
  std::string checksum(const std::string& name) override;
  void allow(const std::string& module) override;
  /// Whether any has been given or imported.
  bool has_any() const;

 private:
  Held code_;
};

/// The values of the parameters that a part declares.
class PartArguments {
 public:
  PartArguments(const Held& part, const Schema& schema);

  /// Those that follow no schedule, and those that do.
  nb::object fixed() const;
  nb::dict scheduled(Step step) const;

 private:
  Value fixed_;
  std::vector<std::pair<std::string, Schedule>> schedules_;
};

/// With the name, summary and docstring of the part, which needs the GIL.
template <class Product>
Kind<Product> kind_of(const Held& part, std::function<Builder<Product>(const Schema&)> declare) {
  const auto text = [&](const char* name) { return nb::cast<std::string>(part->attr(name)); };
  return {text("name"), text("summary"), text("about"), std::move(declare)};
}

Kind<Model> python_model(const Held& part);
Kind<Subject> python_stimulus(const Held& part);
Kind<Probe> python_measure(const Held& part);
/// A Kind<LearningRule>, and a Kind<ResponseFunction>.
std::any python_rule(const Held& part);
std::any python_response(const Held& part);

/// From (measures, maps), as cortimap/_records.py gives them.
Snapshot to_snapshot(nb::handle observed);
Arrays to_arrays(nb::handle arrays);

}  // namespace cortimap::python
