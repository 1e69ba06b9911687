#include "sim/storage/checkpoint.hpp"

#include "sim/core/error.hpp"
#include "sim/storage/hdf5_reader.hpp"
#include "sim/storage/hdf5_writer.hpp"

namespace cortimap {
namespace {

constexpr const char* checkpoint_format = "cortimap-checkpoint";
constexpr std::int64_t checkpoint_format_version = 1;

Path checkpoint_path(const Path& log) { return with_suffix(log, ".checkpoint"); }

}  // namespace

void write_checkpoint(const Path& log, const Checkpoint& checkpoint) {
  hdf5::Writer file(checkpoint_path(log), hdf5::Writer::Mode::live);
  file.set_attribute("format", checkpoint_format);
  file.set_attribute("format_version", checkpoint_format_version);
  file.set_attribute("config", checkpoint.config);
  file.set_attribute("step", checkpoint.step);
  for (const Array& array : checkpoint.state) file.add("state/" + array.name, array);
  file.publish();
}

std::optional<Checkpoint> read_checkpoint(const Path& log) {
  const Path path = checkpoint_path(log);
  if (!exists(path)) return {};
  const hdf5::Reader file(path);
  if (file.text_attribute("format") != checkpoint_format ||
      file.integer_attribute("format_version") > checkpoint_format_version) {
    throw Error("{}: is not a checkpoint that this cortimap reads; remove it to start again",
                path.string());
  }
  Checkpoint checkpoint{file.text_attribute("config"), file.integer_attribute("step")};
  for (const std::string& name : file.arrays_in("state")) {
    checkpoint.state.push_back(file.read("state/" + name));
    checkpoint.state.back().name = name;
  }
  return checkpoint;
}

void remove_checkpoint(const Path& log) {
  std::filesystem::remove(checkpoint_path(log));
  std::filesystem::remove(with_suffix(checkpoint_path(log), ".tmp"));
}

}  // namespace cortimap
