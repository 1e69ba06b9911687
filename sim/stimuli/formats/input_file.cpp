#include "sim/stimuli/formats/input_file.hpp"

#include <utility>
#include <vector>

#include "sim/core/error.hpp"
#include "sim/core/text.hpp"

namespace cortimap::formats {

InputFile::InputFile(Path path) : path_(std::move(path)), file_(nullptr, gzclose) {
  // Formats are told by content and tables are read twice, which a pipe does not allow.
  std::error_code ignored;
  if (is_other(path_, ignored)) {
    throw Error("{}: is a pipe or a device; save the data as a file", path_.string());
  }
  require_readable(path_);
  file_.reset(gzopen(path_.c_str(), "rb"));
  if (!file_) throw Error("{}: cannot be read", path_.string());
}

std::size_t InputFile::read(std::span<char> bytes) {
  const std::size_t count = gzfread(bytes.data(), 1, bytes.size(), file_.get());
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_OK) return count;
  if (status == Z_BUF_ERROR) throw Error("{}: is a truncated gzip file", path_.string());
  if (status == Z_DATA_ERROR) throw Error("{}: is a damaged gzip file", path_.string());
  throw Error("{}: cannot be read to its end", path_.string());
}

std::string InputFile::read(std::size_t count) {
  std::string bytes(count, '\0');
  bytes.resize(read(bytes));
  return bytes;
}

std::uintmax_t InputFile::size() const {
  if (gzdirect(file_.get())) return file_size(path_);
  InputFile again(path_);
  std::vector<char> piece(1U << 16U);
  std::uintmax_t total = 0;
  while (const std::size_t count = again.read(piece)) total += count;
  return total;
}

std::string first_bytes(const Path& path) { return InputFile(path).read(512); }

std::string unpacked_extension(const Path& path) {
  const Path name = lower_case(path.filename().string());
  return (name.extension() == ".gz" ? name.stem() : name).extension();
}

}  // namespace cortimap::formats
