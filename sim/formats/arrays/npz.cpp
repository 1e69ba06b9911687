#include "sim/formats/arrays/npz.hpp"

#include <algorithm>

#include <zip.h>

#include "sim/core/error.hpp"
#include "sim/core/text.hpp"
#include "sim/formats/arrays/npy.hpp"

namespace cortimap::formats {
namespace {

zip_uint64_t entry_of(zip_t* archive, const DatasetPath& source) {
  std::vector<std::string> names(zip_get_num_entries(archive, 0));
  for (std::size_t i = 0; i < names.size(); ++i) {
    const char* const name = zip_get_name(archive, i, 0);
    names[i] = Path(name == nullptr ? "" : name).replace_extension();
  }
  const std::string file = source.file.string();
  if (source.dataset.empty()) {
    if (names.size() == 1) return 0;
    throw Error("{0}: holds {1} arrays ({2}); name one, as {0}:/NAME", file, names.size(),
                join(names, ", "));
  }
  const std::string wanted = source.dataset.substr(1);
  const auto found = std::ranges::find(names, wanted);
  if (found == names.end())
    throw Error("{}: has no array '{}'{}", file, wanted, suggestion(wanted, names));
  return found - names.begin();
}

}  // namespace

bool is_npz(const Path& path) { return unpacked_extension(path) == ".npz"; }

OpenArray open_npz(const DatasetPath& source) {
  zip_t* const opened = zip_open(source.file.c_str(), ZIP_RDONLY, nullptr);
  if (opened == nullptr) throw Error("{}: is not a whole NumPy .npz archive", source.file.string());
  const std::shared_ptr<zip_t> archive(opened, zip_discard);
  const zip_uint64_t index = entry_of(opened, source);
  zip_stat_t facts{};
  zip_file_t* const member =
      zip_stat_index(opened, index, 0, &facts) == 0 ? zip_fopen_index(opened, index, 0) : nullptr;
  if (member == nullptr) throw Error("{}: cannot be read: {}", source.name(), zip_strerror(opened));
  const std::shared_ptr<zip_file_t> entry(member,
                                          [archive](zip_file_t* file) { zip_fclose(file); });
  ElementBytes bytes(source.name(), [entry, name = source.name(),
                                     left = facts.size](std::span<char> into) mutable {
    const zip_int64_t count = zip_fread(entry.get(), into.data(), into.size());
    left -= count;
    // The checksum is compared only by a read that meets the end.
    char beyond = 0;
    if (count < 0 || (left == 0 && zip_fread(entry.get(), &beyond, 1) < 0))
      throw Error("{}: is damaged: {}", name, zip_file_strerror(entry.get()));
    return static_cast<std::size_t>(count);
  });
  bytes.total = facts.size;
  return open_npy_bytes(std::move(bytes));
}

}  // namespace cortimap::formats
