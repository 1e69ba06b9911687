#include "sim/stimuli/input_files.hpp"

#include <algorithm>

#include "sim/core/stopwatch.hpp"

namespace cortimap {

InputFiles::Loaded<void> InputFiles::load_any(const Path& path, const std::string& recipe,
                                              const std::function<std::shared_ptr<void>()>& read,
                                              const std::function<void(void*)>& finish) {
  const std::lock_guard lock(mutex_);
  Loaded<void>& entry = loaded_[{path.string(), recipe}];
  if (!entry.contents) {
    forget_unused(path);
    const Stopwatch stopwatch;
    const InputFile file{path.string(), checksum(path)};
    const std::shared_ptr<void> contents = read();
    seconds_ += stopwatch.seconds();
    finish(contents.get());
    entry = {file, contents};
  }
  return entry;
}

void InputFiles::forget_unused(const Path& path) {
  constexpr Index most_kept = 4;
  const auto is_unused = [&](const auto& entry) {
    return entry.first.first == path.string() && entry.second.contents.use_count() == 1;
  };
  if (std::ranges::count_if(loaded_, is_unused) >= most_kept) std::erase_if(loaded_, is_unused);
}

std::string InputFiles::checksum(const Path& path) {
  const std::lock_guard lock(mutex_);
  std::string& known = checksums_[path];
  if (known.empty() && held_at(path) == nullptr) known = file_checksum(*ranks_, path);
  return known;
}

double InputFiles::seconds() const {
  const std::lock_guard lock(mutex_);
  return seconds_;
}

}  // namespace cortimap
