#pragma once

#include <string>
#include <vector>

#include "sim/core/array.hpp"
#include "sim/core/files.hpp"
#include "sim/core/matrix.hpp"

namespace cortimap {

/// Samples of numeric features, each perhaps with a label.
struct Table {
  Matrix values;                           ///< sample x feature; NaN where missing
  std::vector<std::string> feature_names;  ///< one per column of `values`
  Dimensions image;                        ///< (y, x) where each sample is an image, else empty
  std::vector<std::int64_t> labels;        ///< per sample: into `label_names`, or -1; or empty
  std::vector<std::string> label_names;
};

/// Which columns of a file to use, by name.
struct ColumnChoice {
  std::vector<std::string> columns;  ///< the features, in this order; if none, all numeric columns
  std::vector<std::string> ignore;
  std::string label;  ///< if none, the first column of text
};

/// Reads a CSV, .npy or SOM_PAK file. Throws an Error that names the file, the line and the cause.
Table read_table(const Path& path, const ColumnChoice& choice = {});

/// The weights of a map, as another run or program stored them.
struct StoredMap {
  Matrix weights;            ///< unit x feature, row by row of the lattice
  std::vector<Index> shape;  ///< rows and columns, and so on; empty where the file does not say
  std::string grid;          ///< "square" or "hex"; empty where the file does not say
};

/// Reads a SOM_PAK codebook, an .npy array (lattice..., feature) or the last weights of a run log.
StoredMap read_stored_map(const Path& path);

}  // namespace cortimap
