#include "cli/program.hpp"
#include "mpi/world.hpp"

int main(int argc, char** argv) {
  const auto world = std::make_shared<cortimap::mpi::World>(argc, argv);
  if (world->own() == 0) return cortimap::cli::run_program(argc, argv, world);
  world->serve(cortimap::cli::prepare_to_serve());
}
