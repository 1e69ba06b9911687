#pragma once

#include "sim/ranks/ranks.hpp"

/// Tasks go to whichever thread of whichever rank asks next.
namespace cortimap::mpi {

/// On the first rank, which also works.
void hand_out_tasks(const Job& job, const Tasks& tasks, Ranks& here, const Job::Stop& should_stop);
/// On each of the others, until it is given no more.
void take_tasks(const Job& job, Index count, Ranks& here, const Job::Stop& should_stop);

}  // namespace cortimap::mpi
