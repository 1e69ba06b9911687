#pragma once

#include <memory>
#include <vector>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "sim/config/value.hpp"
#include "sim/core/array.hpp"

namespace cortimap::python {

namespace nb = nanobind;

template <class Element>
using Numbers = nb::ndarray<const Element, nb::c_contig, nb::device::cpu>;

template <class Element>
std::vector<Element> copy_of(const Numbers<Element>& numbers) {
  return {numbers.data(), numbers.data() + numbers.size()};
}

/// A NumPy array that takes over the values. With no shape, it is flat.
template <class Element>
nb::object to_numpy(std::vector<Element> values, std::vector<std::size_t> shape = {}) {
  if (shape.empty()) shape.push_back(values.size());
  auto owned = std::make_unique<std::vector<Element>>(std::move(values));
  Element* data = owned->data();
  const nb::capsule owner(owned.release(), [](void* vector) noexcept {
    delete static_cast<std::vector<Element>*>(vector);
  });
  return nb::ndarray<nb::numpy, Element>(data, shape.size(), shape.data(), owner).cast();
}

inline nb::bytes to_bytes(const std::string& bytes) {
  return nb::bytes(bytes.data(), bytes.size());
}

/// (values, [(name, size, labels) of each dimension], long_name, units); the values are flat.
nb::tuple to_python(Array array);

/// From (name, [(name, size) of each dimension], values, long_name, units).
Array to_array(nb::handle array);

nb::object to_python(const Value& value);
/// From dicts, sequences, numbers, strings and paths. `name` stands for it in errors, and its paths
/// are relative to the working directory.
Value to_value(nb::handle object, const std::string& name);
/// A dict of keys, as KEY=VALUE for each.
std::vector<std::string> to_assignments(nb::handle settings);

void bind_runs(nb::module_& module);
void bind_figures(nb::module_& module);
void bind_logs(nb::module_& module);
void bind_maps(nb::module_& module);
void bind_model_access(nb::module_& module);
void bind_parts(nb::module_& module);
void bind_simulation(nb::module_& module);
void bind_user_code(nb::module_& module);

}  // namespace cortimap::python
