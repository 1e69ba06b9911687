#include "sim/core/files.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <limits>
#include <memory>
#include <random>
#include <system_error>
#include <vector>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "sim/core/error.hpp"
#include "sim/core/parallel.hpp"
#include "sim/core/spelling.hpp"

namespace cortimap {
namespace {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

std::string system_cause() { return std::generic_category().message(errno); }

File open_to_read(const Path& path) {
  File file(std::fopen(path.c_str(), "rb"));
  if (!file && path == path_of_memory)
    throw Error("the data of this run were in a program's memory, and cannot be read again");
  if (!file) throw Error("{}: cannot be read: {}", path.string(), system_cause());
  if (is_directory(path)) throw Error("{}: is a folder, not a file", path.string());
  return file;
}

void for_each_piece(const Path& path, const std::function<void(std::string_view)>& use,
                    Index begin = 0, Index end = std::numeric_limits<Index>::max()) {
  const File file = open_to_read(path);
  if (begin > 0) std::fseek(file.get(), begin, SEEK_SET);
  std::vector<char> piece(1U << 16U);
  while (begin < end && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0) {
    const auto count =
        std::fread(piece.data(), 1, std::min(std::ssize(piece), end - begin), file.get());
    use({piece.data(), count});
    begin += static_cast<Index>(count);
  }
  if (std::ferror(file.get())) throw Error("{}: cannot be read: {}", path.string(), system_cause());
}

[[noreturn]] void fail_to_write(const Path& path) {
  throw RunError("{}: cannot be written: {}", path.string(), system_cause());
}

}  // namespace

void require_readable(const Path& path) { open_to_read(path); }

std::string read_file(const Path& path) {
  std::string contents;
  for_each_piece(path, [&](std::string_view piece) { contents += piece; });
  return contents;
}

std::uint32_t checksum(std::string_view bytes, std::uint32_t of_earlier_bytes) {
  return crc32_z(of_earlier_bytes, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

std::vector<Path> files_under(const Path& folder) {
  using Walk = std::filesystem::recursive_directory_iterator;
  std::vector<Path> files;
  std::error_code failure;
  for (Walk walk(folder, std::filesystem::directory_options::follow_directory_symlink, failure);
       walk != Walk(); walk.increment(failure)) {
    if (walk->path().filename().string().starts_with('.')) {
      walk.disable_recursion_pending();
    } else if (walk->is_regular_file(failure)) {
      files.push_back(walk->path());
    } else if (failure) {
      throw Error("{}: cannot be read: {}", walk->path().string(), failure.message());
    }
  }
  if (failure) throw Error("{}: cannot be listed: {}", folder.string(), failure.message());
  std::ranges::sort(files);
  return files;
}

std::string file_checksum(const Path& path) {
  if (std::error_code unreadable; is_directory(path, unreadable)) {
    std::string listing;
    for (const Path& file : files_under(path))
      listing += file.lexically_relative(path).string() + file_checksum(file);
    return Checksum{checksum(listing)}.text();
  }
  const Path file = DatasetPath(path).file;
  require_readable(file);
  return Checksum::of(file, 0, static_cast<Index>(is_regular_file(file) ? file_size(file) : 0))
      .text();
}

Checksum Checksum::of(const Path& file, std::int64_t begin, std::int64_t end) {
  constexpr std::int64_t part_bytes = 1 << 23;
  Checksum whole;
  in_order_for<Checksum>(
      divide_up(end - begin, part_bytes),
      [&](Index i) {
        Checksum part;
        const auto add = [&](std::string_view piece) {
          part = {checksum(piece, part.value), part.bytes + std::ssize(piece)};
        };
        for_each_piece(file, add, begin + i * part_bytes,
                       std::min(end, begin + (i + 1) * part_bytes));
        return part;
      },
      [&](const Checksum& part) { whole.append(part); });
  return whole;
}

void Checksum::append(const Checksum& of_next_bytes) {
  value = crc32_combine(value, of_next_bytes.value, of_next_bytes.bytes);
  bytes += of_next_bytes.bytes;
}

std::string Checksum::text() const { return fmt::format("crc32:{:08x}", value); }

Path in_named_folder(const std::string& path) {
  const std::size_t slash = path.find('/');
  const char* folder = std::getenv(path.substr(1, slash - 1).c_str());
  if (folder == nullptr || slash == std::string::npos) return path;
  return absolute(Path(folder) / path.substr(slash + 1));
}

Path with_suffix(Path path, std::string_view suffix) { return path += suffix; }

void require_free(const Path& output, bool replace) {
  std::error_code unreadable;
  if (!exists(output, unreadable)) return;
  if (!is_regular_file(output))
    throw Error("{}: exists, and is not an ordinary file", output.string());
  if (!replace)
    throw Error("{}: exists; choose another name, or replace it with {}", output.string(),
                spelt_flag("force"));
}

void create_parent_folders(const Path& path) {
  std::error_code failure;
  if (path.has_parent_path()) create_directories(path.parent_path(), failure);
  if (failure) throw Error("{}: cannot be written: {}", path.string(), failure.message());
}

void sync_file(const Path& path) {
  const File file = open_to_read(path);
  if (fsync(fileno(file.get())) != 0) fail_to_write(path);
}

void commit_file(const Path& temporary, const Path& path, bool waits_for_disk) {
  if (waits_for_disk) sync_file(temporary);
  if (std::rename(temporary.c_str(), path.c_str()) != 0) fail_to_write(path);
}

void write_in_place(const Path& path, std::string_view contents) {
  const File file(std::fopen(path.c_str(), "wb"));
  if (!file) throw Error("{}: cannot be written: {}", path.string(), system_cause());
  if (std::fwrite(contents.data(), 1, contents.size(), file.get()) == contents.size() &&
      std::fflush(file.get()) == 0) {
    return;
  }
  const std::string cause = system_cause();
  unlink(path.c_str());
  throw RunError("{}: cannot be written: {}", path.string(), cause);
}

void write_file(const Path& path, std::string_view contents) {
  create_parent_folders(path);
  // Processes on different machines may share both a folder and a process id.
  const Path temporary = with_suffix(path, fmt::format(".{:08x}.tmp", std::random_device()()));
  write_in_place(temporary, contents);
  commit_file(temporary, path);
}

DatasetPath::DatasetPath(const std::string& text) : file(text) {
  const std::size_t colon = text.rfind(":/");
  if (colon == std::string::npos || exists(file)) return;
  file = text.substr(0, colon);
  dataset = text.substr(colon + 1);
}

TemporaryFolder::TemporaryFolder() {
  std::string name = std::filesystem::temp_directory_path() / "cortimap-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) fail_to_write(name);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  remove_all(path_, ignored);
}

bool can_be_locked(const Path& path) {
  const File file(std::fopen(path.c_str(), "rbe"));
  return file && (flock(fileno(file.get()), LOCK_SH | LOCK_NB) == 0 || errno == EWOULDBLOCK);
}

OutputLock::OutputLock(const Path& output) : path_(with_suffix(output, ".lock")) {
  create_parent_folders(output);
  while (true) {
    descriptor_ = open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor_ < 0) throw Error("{}: cannot be written: {}", output.string(), system_cause());
    // Any other failure means a file system without locks, which must not stop the run.
    if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      close(descriptor_);
      throw Error("{}: another run is writing it", output.string());
    }
    // The last holder may have removed the file between our open and our lock.
    struct stat held{};
    struct stat named{};
    if (fstat(descriptor_, &held) == 0 && stat(path_.c_str(), &named) == 0 &&
        held.st_ino == named.st_ino) {
      return;
    }
    close(descriptor_);
  }
}

OutputLock::~OutputLock() {
  unlink(path_.c_str());
  close(descriptor_);
}

}  // namespace cortimap
