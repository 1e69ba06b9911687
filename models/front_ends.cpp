#include "models/front_ends.hpp"

#include <algorithm>

namespace cortimap {
namespace {

template <class Test>
const FrontEndKind* find_kind(const Test& test) {
  // Speech comes before documents, as its folders have text files too.
  static const std::vector<FrontEndKind> kinds{speech_front_end(), image_blocks_front_end(),
                                               documents_front_end()};
  const auto found = std::ranges::find_if(kinds, test);
  return found == kinds.end() ? nullptr : &*found;
}

}  // namespace

const FrontEndKind* front_end_of(const Value& config) {
  const Value* given = config.find({"stimulus", "kind"});
  const std::string* name = given == nullptr ? nullptr : given->as<std::string>();
  return find_kind(
      [&](const FrontEndKind& kind) { return name != nullptr && kind.subject == *name; });
}

const FrontEndKind* front_end_for(const Path& path) {
  return find_kind([&](const FrontEndKind& kind) { return kind.recognises(path); });
}

}  // namespace cortimap
