#pragma once

#include <optional>
#include <string>

#include "sim/storage/hdf5_reader.hpp"

namespace cortimap {

/// All that a run needs to go on from a step. It lives beside its log, as LOG.checkpoint.
class Checkpoint {
 public:
  static void write(const Path& log, const std::string& config, Step step, const Arrays& state);
  static std::optional<Checkpoint> find(const Path& log);
  static void remove(const Path& log);

  const Path& path() const { return file_.path(); }
  /// Of the run that wrote it.
  std::string config() const { return file_.text_attribute("config"); }
  Step step() const { return file_.integer_attribute("step"); }
  Arrays state() const;

 private:
  explicit Checkpoint(const Path& path);

  hdf5::Reader file_;
};

}  // namespace cortimap
