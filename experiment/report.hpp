#pragma once

#include "sim/storage/run_log.hpp"

namespace cortimap {

/// Writes one HTML file that shows the run and needs no other file and no network.
void write_report(const RunLog& log, const Path& output);

}  // namespace cortimap
