#include "sim/storage/hdf5_reader.hpp"

#include <array>
#include <fstream>

#include <hdf5.h>

#include "sim/core/error.hpp"
#include "sim/core/memory.hpp"
#include "sim/core/text.hpp"
#include "sim/storage/decoding.hpp"

namespace cortimap::hdf5 {
namespace {

using Texts = std::vector<std::string>;

/// Fills `elements` through `read(type, buffer)`, which wraps H5Aread or H5Dread.
template <class Element, class Read>
herr_t read_into(std::vector<Element>& elements, const Read& read) {
  if (elements.empty()) return 0;
  const Handle type = type_of(std::vector<Element>{});
  if constexpr (std::is_arithmetic_v<Element>) {
    return read(type, elements.data());
  } else {
    std::vector<char*> pointers(elements.size());
    const herr_t status = read(type, static_cast<void*>(pointers.data()));
    for (std::size_t i = 0; i < pointers.size() && status >= 0; ++i) {
      if (pointers[i] != nullptr) elements[i] = pointers[i];
      H5free_memory(pointers[i]);
    }
    return status;
  }
}

Array::Values empty_values_for(const Handle& dataset) {
  const Handle type(H5Dget_type(dataset));
  const H5T_class_t kind = H5Tget_class(type);
  if (kind == H5T_STRING) return Texts{};
  if (kind == H5T_INTEGER) return std::vector<std::int64_t>{};
  if (H5Tget_size(type) <= sizeof(float)) return std::vector<float>{};
  return std::vector<double>{};
}

/// Selects a block of this extent that starts at a row.
Handle rows_of(const Handle& dataset, Index first, const std::vector<hsize_t>& extent) {
  Handle space(H5Dget_space(dataset));
  std::vector<hsize_t> corner(extent.size(), 0);
  corner[0] = first;
  H5Sselect_hyperslab(space, H5S_SELECT_SET, corner.data(), nullptr, extent.data(), nullptr);
  return space;
}

bool holds_text(const Handle& attribute) {
  const Handle type(H5Aget_type(attribute));
  return H5Tis_variable_str(type) > 0 && H5Tget_cset(type) == H5T_CSET_UTF8;
}

/// Whether the superblock says that a live writer has not closed the file. The library does not
/// get as far as this flag if the writer died before extending the file to the size it had planned.
bool is_left_open(const Path& path) {
  constexpr int version = 8;
  constexpr int flags = 11;
  constexpr int swmr_write = 4;
  std::array<char, flags + 1> superblock{};
  std::ifstream(path, std::ios::binary).read(superblock.data(), superblock.size());
  return superblock[version] == 3 && (superblock[flags] & swmr_write) != 0;
}

}  // namespace

template <class Result>
Result Reader::checked(Result result, const std::string& what) const {
  if (result < 0) throw Error("{}: cannot read {}: {}", path_.string(), what, last_failure());
  return result;
}

Reader::Reader(Path path) : path_(std::move(path)) {
  require_readable(path_);
  const auto inside = enter_library();
  hid_t file = H5Fopen(path_.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
  if (file < 0) {
    const std::string cause = last_failure();
    // A live or killed log is still marked as open for writing. A live one may have closed since.
    if (cause.find("open for write") != std::string::npos || is_left_open(path_)) {
      file = H5Fopen(path_.c_str(), H5F_ACC_RDONLY | H5F_ACC_SWMR_READ, H5P_DEFAULT);
    }
    if (file < 0) throw Error("{}: is not a readable HDF5 file: {}", path_.string(), cause);
  }
  file_ = Handle(file);
}

template <class Element>
std::vector<Element> Reader::attribute(std::int64_t object, const std::string& name) const {
  const auto inside = enter_library();
  const Decoding decoding(path_);
  if (checked(H5Aexists(object, name.c_str()), name) == 0) return {};
  const Handle found(checked(H5Aopen(object, name.c_str(), H5P_DEFAULT), name));
  if (holds_text(found) == std::is_arithmetic_v<Element>) return {};
  const Handle space(H5Aget_space(found));
  std::vector<Element> elements(checked(H5Sget_simple_extent_npoints(space), name));
  checked(read_into(elements, [&](hid_t type, void* to) { return H5Aread(found, type, to); }),
          name);
  return elements;
}

std::string Reader::text_attribute(const std::string& name) const {
  return join(attribute<std::string>(file_, name), "");
}

std::int64_t Reader::integer_attribute(const std::string& name) const {
  const auto numbers = integer_list_attribute(name);
  if (numbers.size() != 1) throw Error("{}: has no attribute '{}'", path_.string(), name);
  return numbers.front();
}

Texts Reader::text_list_attribute(const std::string& name) const {
  return attribute<std::string>(file_, name);
}

std::vector<std::int64_t> Reader::integer_list_attribute(const std::string& name) const {
  return attribute<std::int64_t>(file_, name);
}

bool Reader::has(const std::string& path) const {
  const auto inside = enter_library();
  return H5Lexists(file_, path.c_str(), H5P_DEFAULT) > 0;
}

Texts Reader::arrays_in(const std::string& group) const {
  const auto inside = enter_library();
  const Decoding decoding(path_);
  Texts children;
  const auto collect = [](hid_t, const char* name, const H5L_info_t*, void* list) -> herr_t {
    static_cast<Texts*>(list)->emplace_back(name);
    return 0;
  };
  const Handle opened(checked(H5Gopen2(file_, group.c_str(), H5P_DEFAULT), group));
  checked(H5Literate(opened, H5_INDEX_CRT_ORDER, H5_ITER_INC, nullptr, collect, &children), group);

  Texts arrays;
  for (const std::string& child : children) {
    const Handle object(checked(H5Oopen(opened, child.c_str(), H5P_DEFAULT), child));
    if (H5Iget_type(object) == H5I_DATASET) {
      arrays.push_back(child);
      continue;
    }
    for (const std::string& below : arrays_in(fmt::format("{}/{}", group, child))) {
      arrays.push_back(fmt::format("{}/{}", child, below));
    }
  }
  return arrays;
}

std::optional<Index> Reader::offset_of(const std::string& path) const {
  const auto inside = enter_library();
  const haddr_t offset =
      H5Dget_offset(Handle(checked(H5Dopen2(file_, path.c_str(), H5P_DEFAULT), path)));
  return offset == HADDR_UNDEF ? std::nullopt : std::optional(static_cast<Index>(offset));
}

Dimensions Reader::dimensions_of(const Handle& dataset, const std::string& path) const {
  const Handle space(H5Dget_space(dataset));
  std::vector<hsize_t> extent(checked(H5Sget_simple_extent_ndims(space), path));
  H5Sget_simple_extent_dims(space, extent.data(), nullptr);
  Texts names = attribute<std::string>(dataset, "DIMENSION_LABELS");
  names.resize(extent.size());

  Dimensions dimensions;
  for (std::size_t axis = 0; axis < extent.size(); ++axis) {
    dimensions.push_back({names[axis], static_cast<Index>(extent[axis])});
    Dimension& dimension = dimensions.back();
    if (dimension.name.empty() || dimension.name == path || !has(dimension.name)) continue;
    const Handle scale(checked(H5Dopen2(file_, dimension.name.c_str(), H5P_DEFAULT), path));
    if (std::holds_alternative<Texts>(empty_values_for(scale))) {
      dimension.labels = read(dimension.name).as<std::string>();
    }
  }
  return dimensions;
}

Handle Reader::open_dataset(const std::string& path) const {
  if (!has(path)) throw Error("{}: has no array '{}'", path_.string(), path);
  return Handle(checked(H5Dopen2(file_, path.c_str(), H5P_DEFAULT), path));
}

Array Reader::read(const std::string& path, std::optional<Index> row) const {
  const auto inside = enter_library();
  const Handle dataset = open_dataset(path);
  Array array{path, dimensions_of(dataset, path), empty_values_for(dataset),
              join(attribute<std::string>(dataset, "long_name"), ""),
              join(attribute<std::string>(dataset, "units"), "")};

  std::vector<hsize_t> extent;
  for (const Dimension& dimension : array.dimensions) extent.push_back(dimension.size);
  if (row) {
    if (extent.empty() || *row >= array.dimensions.front().size) {
      throw Error("{}: '{}' has no row {}", path_.string(), path, *row);
    }
    extent[0] = 1;
    array.dimensions.erase(array.dimensions.begin());
  }
  const Handle source = row ? rows_of(dataset, *row, extent) : Handle(H5Dget_space(dataset));
  const Handle target(H5Screate_simple(static_cast<int>(extent.size()), extent.data(), nullptr));
  std::visit(
      [&]<class Element>(std::vector<Element>& elements) {
        double bytes = sizeof(Element);
        for (const hsize_t size : extent) bytes *= static_cast<double>(size);
        require_memory(bytes, fmt::format("{}: '{}'", path_.string(), path));
        elements.resize(element_count(array.dimensions));
        const auto read_rows = [&](hid_t type, void* to) {
          return H5Dread(dataset, type, target, source, H5P_DEFAULT, to);
        };
        std::optional<Decoding> decoding;
        if (!std::is_arithmetic_v<Element>) decoding.emplace(path_);
        checked(read_into(elements, read_rows), path);
      },
      array.values);
  return array;
}

std::vector<Index> Reader::shape_of(const std::string& path) const {
  const auto inside = enter_library();
  std::vector<Index> shape;
  for (const Dimension& dimension : dimensions_of(open_dataset(path), path))
    shape.push_back(dimension.size);
  return shape;
}

std::vector<double> Reader::read_rows(const std::string& path, Index first, Index count) const {
  const auto inside = enter_library();
  const Handle dataset = open_dataset(path);
  const std::vector<Index> shape = shape_of(path);
  std::vector<hsize_t> extent(shape.begin(), shape.end());
  extent.at(0) = count;
  const Handle target(H5Screate_simple(static_cast<int>(extent.size()), extent.data(), nullptr));
  std::vector<double> values(H5Sget_simple_extent_npoints(target));
  checked(H5Dread(dataset, H5T_NATIVE_DOUBLE, target, rows_of(dataset, first, extent), H5P_DEFAULT,
                  values.data()),
          path + " as real numbers");
  return values;
}

Arrays Reader::read_parts(const std::string& path) const {
  const auto inside = enter_library();
  const Handle dataset = open_dataset(path);
  const Handle stored(H5Dget_type(dataset));
  if (H5Tget_class(stored) != H5T_COMPOUND) return {read(path)};

  const Dimensions dimensions = dimensions_of(dataset, path);
  double bytes = 2 * sizeof(double);
  for (const Dimension& dimension : dimensions) bytes *= static_cast<double>(dimension.size);
  require_memory(bytes, fmt::format("{}: '{}'", path_.string(), path));
  Arrays parts;
  for (const char* member : {"r", "real", "re", "i", "imag", "im"}) {
    if (H5Tget_member_index(stored, member) < 0) continue;
    const Handle type(H5Tcreate(H5T_COMPOUND, sizeof(double)));
    H5Tinsert(type, member, 0, H5T_NATIVE_DOUBLE);
    std::vector<double> values(element_count(dimensions));
    checked(H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()), path);
    parts.push_back({member, dimensions, std::move(values)});
  }
  if (parts.size() == 2 && parts.front().name[0] != parts.back().name[0]) return parts;
  throw Error("{}: '{}' holds records that are not complex numbers", path_.string(), path);
}

}  // namespace cortimap::hdf5
