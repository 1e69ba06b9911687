#pragma once

namespace cortimap::cli {

/// The whole command line. Gives the exit status.
int run_program(int argc, char** argv);

}  // namespace cortimap::cli
