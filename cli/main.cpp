#include "cli/program.hpp"

int main(int argc, char** argv) { return cortimap::cli::run_program(argc, argv); }
