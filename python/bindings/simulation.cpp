#include <algorithm>
#include <mutex>

#include "experiment/run/interactive_run.hpp"
#include "python/bindings/config.hpp"
#include "python/bindings/model_access.hpp"
#include "python/bindings/waiting.hpp"
#include "sim/core/parallel.hpp"

namespace cortimap::python {
namespace {

/// Works on the calling thread, since starting another would cost more than a small step.
class SharedRun : public ModelAccess {
 public:
  SharedRun(const Config& config, std::optional<int> threads)
      : threads_(team_size(threads)), code_(config.code) {
    const nb::gil_scoped_release unlocked;
    const ThreadLimit limit(threads_);
    const UserCode::InUse in_use(&code_);
    run_ = std::make_unique<InteractiveRun>(config.whole());
  }

  /// Without the GIL, and for one Python thread at a time.
  template <class Work>
  auto with(const Work& work) {
    const nb::gil_scoped_release unlocked;
    const std::lock_guard lock(mutex_);
    if (is_busy_) {
      throw Error(
          "a simulation cannot be used by code that it is running; a measure can use the "
          "simulation that it is given");
    }
    is_busy_ = true;
    const std::unique_ptr<bool, void (*)(bool*)> until_done(&is_busy_,
                                                            [](bool* is) { *is = false; });
    const ThreadLimit limit(threads_);
    const UserCode::InUse in_use(&code_);
    return work(*run_);
  }

  void read(const Reading& reading) override {
    with([&](InteractiveRun& run) { reading(run.simulation().model(), run.simulation().step()); });
  }

  void advance(Step steps, const nb::object& progress) {
    for (Step done = 0; done < steps;) {
      done += with([&](InteractiveRun& run) {
        const Step first = run.simulation().step();
        run.advance_toward(first + steps - done);
        return run.simulation().step() - first;
      });
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      if (!progress.is_none()) progress(done, steps);
    }
  }

  /// In slices, so that an interruption leaves no stimuli waiting for later steps.
  void learn(const Numbers<float>& given) {
    const Matrix all = with([&](InteractiveRun& run) {
      return to_stimuli(given, run.simulation().model().input_space());
    });
    constexpr Index most_rows = 256;
    for (Index first = 0; first < all.rows; first += most_rows) {
      with([&](InteractiveRun& run) {
        const Index rows = std::min(most_rows, all.rows - first);
        const auto values = all.values.begin() + first * all.columns;
        run.simulation().give_stimuli({all.columns, {values, values + rows * all.columns}});
        const Step end = run.simulation().step() + rows;
        while (run.simulation().step() < end) run.advance_toward(end);
      });
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
    }
  }

 private:
  int threads_;
  PythonCode code_;
  std::unique_ptr<InteractiveRun> run_;
  std::recursive_mutex mutex_;
  bool is_busy_ = false;
};

}  // namespace

void bind_simulation(nb::module_& module) {
  using namespace nb::literals;
  module.def("release_threads", release_threads);
  module.def(
      "config_from",
      [](const Path& log, std::optional<Step> step, const nb::object& code) {
        Config config(code);
        const UserCode::InUse in_use(&config.code);
        config.value = InteractiveRun::config_from(log, step);
        return config;
      },
      "log"_a, "step"_a.none(), "code"_a);
  nb::class_<SharedRun, ModelAccess>(module, "Simulation")
      .def(nb::init<const Config&, std::optional<int>>(), "config"_a, "threads"_a.none())
      .def("advance", &SharedRun::advance, "steps"_a, "progress"_a.none())
      .def("learn", &SharedRun::learn)
      .def("planned_steps",
           [](SharedRun& shared) {
             return shared.with(
                 [](InteractiveRun& run) { return run.experiment().timeline().steps().end; });
           })
      .def("warnings",
           [](SharedRun& shared) {
             return shared.with([](InteractiveRun& run) { return run.experiment().warnings(); });
           })
      .def("set_state",
           [](SharedRun& shared, const std::string& name, const Numbers<double>& values) {
             shared.with([&](InteractiveRun& run) {
               Array array = run.simulation().model().state_array(name);
               const Shape shape(values.shape_ptr(), values.shape_ptr() + values.ndim());
               if (shape != sizes_of(array.dimensions))
                 throw Error("'{}' has the shape {}, not {}", name,
                             fmt::join(sizes_of(array.dimensions), " x "), fmt::join(shape, " x "));
               array.values = copy_of(values);
               run.simulation().set_state(array);
             });
           })
      .def("set",
           [](SharedRun& shared, nb::handle settings) {
             const Value changes = to_value(settings, "set");
             shared.with([&](InteractiveRun& run) { run.simulation().set_parameters(changes); });
           })
      .def(
          "recording",
          [](SharedRun& shared, const std::optional<Path>& file) {
            return shared.with(
                [&](InteractiveRun& run) { return run.recording(file.value_or(Path())); });
          },
          "file"_a = nb::none())
      .def("probe", [](SharedRun& shared, const std::string& name, nb::handle settings) {
        const Value keys = to_value(settings, "set");
        return shared.with([&](InteractiveRun& run) { return run.probe(name, keys); });
      });
}

}  // namespace cortimap::python
