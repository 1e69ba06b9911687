#include "cli/program.hpp"
#include "mpi/wire.hpp"
#include "mpi/world.hpp"

int main(int argc, char** argv) {
  using namespace cortimap;
  std::shared_ptr<mpi::World> world;  // it outlives a failure, as ending it waits for the others
  try {
    world = std::make_shared<mpi::World>(argc, argv);
    if (world->own() > 0) {
      world->serve(cli::prepare_to_serve());
      return 0;
    }
    const int status = cli::run_program(argc, argv, world);
    mpi::World::dismiss();
    return status;
  } catch (const std::exception& failure) {
    mpi::end_all(failure.what());
  }
}
