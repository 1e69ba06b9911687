#pragma once

#include "sim/ranks/ranks.hpp"

namespace cortimap::cli {

/// The whole command line. Gives the exit status.
int run_program(int argc, char** argv, std::shared_ptr<Ranks> ranks = std::make_shared<Ranks>());

/// For a rank that does another's jobs: takes signals as the program does, and gives the test of
/// whether one has asked it to stop.
Job::Stop prepare_to_serve();

}  // namespace cortimap::cli
