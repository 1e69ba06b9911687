#pragma once

#include <string>
#include <vector>

#include "sim/core/types.hpp"

namespace cortimap {

inline constexpr const char* run_format = "cortimap-run";
inline constexpr std::int64_t run_format_version = 1;

/// A file that a run read.
struct InputFile {
  std::string name;
  std::string checksum;

  bool operator==(const InputFile&) const = default;
};

struct PhaseMark {
  std::string name;
  StepRange steps;
};

/// What a log says about its run: the attributes of its root group.
struct RunHeader {
  std::string model;
  Seed seed = 0;
  Step steps = 0;  ///< the step at which the run is complete
  std::string program_version;
  std::string config;       ///< resolved TOML that reruns it
  std::string title;        ///< the experiment in a line
  std::string description;  ///< the experiment, then its model; blank lines part the paragraphs
  std::string figures;      ///< JSON descriptions of figures, which name the log's arrays
  std::string parent;       ///< the log that this run branched from, if any
  Step parent_step = 0;
  std::vector<InputFile> input_files;
  std::vector<PhaseMark> phases;
};

}  // namespace cortimap
