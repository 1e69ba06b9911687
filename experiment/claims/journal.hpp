#pragma once

#include <fstream>
#include <map>
#include <mutex>
#include <vector>

#include "sim/core/files.hpp"
#include "sim/core/types.hpp"

namespace cortimap {

/// The numbers that each finished run gave, kept in a file so that a killed command need not repeat
/// those runs.
class Journal {
 public:
  /// Reads what is there. Throws if another command is writing it.
  explicit Journal(const Path& path);

  /// Null unless an earlier command finished that run.
  const std::vector<double>* find(Index run) const;
  /// Any thread may call it.
  void add(Index run, const std::vector<double>& numbers);

 private:
  OutputLock lock_;
  std::map<Index, std::vector<double>> earlier_;
  std::mutex mutex_;
  std::ofstream file_;
};

}  // namespace cortimap
