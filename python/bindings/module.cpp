#include "python/bindings/conversions.hpp"
#include "sim/config/user_code.hpp"
#include "sim/core/spelling.hpp"
#include "sim/core/version.hpp"

NB_MODULE(_core, module) {
  using namespace cortimap;
  namespace nb = nanobind;
  spell_options_for(Caller::python);
  // A simulation holds the user's functions, whose globals may hold it, until the process ends.
  nb::set_leak_warnings(false);
  module.attr("version") = std::string(program_version());
  const nb::exception<Error> input_error(module, "InputError", PyExc_ValueError);
  const nb::exception<RunError> run_error(module, "RunError", PyExc_RuntimeError);
  input_error.attr("__doc__") = "Bad input. The message says what was found and what would work.";
  run_error.attr("__doc__") = "The input was fine, but the work failed, as when the disk is full.";
  nb::register_exception_translator([](const std::exception_ptr& failure, void*) {
    try {
      std::rethrow_exception(failure);
    } catch (const UserCodeError& error) {
      try {
        std::rethrow_exception(error.cause);
      } catch (nb::python_error& original) {
        original.restore();
      }
    } catch (const std::filesystem::filesystem_error& error) {
      PyErr_SetString(PyExc_OSError, error.what());
    }
  });
  python::bind_maps(module);
  python::bind_logs(module);
  python::bind_figures(module);
  python::bind_runs(module);
  python::bind_model_access(module);
  python::bind_simulation(module);
  python::bind_user_code(module);
  python::bind_parts(module);
}
