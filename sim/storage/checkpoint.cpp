#include "sim/storage/checkpoint.hpp"

#include "sim/core/error.hpp"
#include "sim/storage/hdf5_writer.hpp"

namespace cortimap {
namespace {

constexpr const char* checkpoint_format = "cortimap-checkpoint";
constexpr std::int64_t checkpoint_format_version = 1;

Path checkpoint_path(const Path& log) { return with_suffix(log, ".checkpoint"); }

}  // namespace

void Checkpoint::write(const Path& log, const std::string& config, Step step, const Arrays& state) {
  hdf5::Writer file(checkpoint_path(log), hdf5::Writer::Mode::live);
  file.set_attribute("format", checkpoint_format);
  file.set_attribute("format_version", checkpoint_format_version);
  file.set_attribute("config", config);
  file.set_attribute("step", step);
  for (const Array& array : state) file.add("state/" + array.name, array);
  file.publish();
}

Checkpoint::Checkpoint(const Path& path) : file_(path) {
  if (file_.text_attribute("format") != checkpoint_format ||
      file_.integer_attribute("format_version") > checkpoint_format_version) {
    throw Error("{}: is not a checkpoint that this cortimap reads; remove it to start again",
                path.string());
  }
}

std::optional<Checkpoint> Checkpoint::find(const Path& log) {
  if (!exists(checkpoint_path(log))) return {};
  return Checkpoint(checkpoint_path(log));
}

Arrays Checkpoint::state() const {
  Arrays arrays;
  for (const std::string& name : file_.arrays_in("state")) {
    arrays.push_back(file_.read("state/" + name));
    arrays.back().name = name;
  }
  return arrays;
}

void Checkpoint::remove(const Path& log) {
  std::filesystem::remove(checkpoint_path(log));
  std::filesystem::remove(with_suffix(checkpoint_path(log), ".tmp"));
}

}  // namespace cortimap
