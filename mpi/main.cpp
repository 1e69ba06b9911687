#include "cli/program.hpp"
#include "mpi/world.hpp"

int main(int argc, char** argv) {
  const auto world = std::make_shared<cortimap::mpi::World>(argc, argv);
  if (world->own() > 0) {
    world->serve(cortimap::cli::prepare_to_serve());
    return 0;
  }
  const int status = cortimap::cli::run_program(argc, argv, world);
  cortimap::mpi::World::dismiss();
  return status;
}
