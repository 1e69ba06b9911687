#pragma once

#include <numeric>
#include <vector>

#include "sim/core/types.hpp"

namespace cortimap {

/// Items that start apart, and are joined into groups.
class Groups {
 public:
  explicit Groups(Index items) : parents_(items) { std::iota(parents_.begin(), parents_.end(), 0); }

  /// The one item that stands for this one's group.
  Index root(Index item) {
    while (parents_[item] != item) item = parents_[item] = parents_[parents_[item]];
    return item;
  }
  void join(Index a, Index b) { parents_[root(b)] = root(a); }

 private:
  std::vector<Index> parents_;
};

}  // namespace cortimap
