import os
import subprocess

import pytest


class Job:
    """cortimap-mpi under mpirun."""

    def __init__(self, program):
        self.program = program

    def start(self, ranks, *arguments):
        return subprocess.Popen(
            ["mpirun", "-n", str(ranks), f"{self.program.path}-mpi", *map(str, arguments)],
            cwd=self.program.folder,
            env=os.environ
            | {
                "OMPI_ALLOW_RUN_AS_ROOT": "1",
                "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
                "OMPI_MCA_rmaps_base_oversubscribe": "1",  # Open MPI 4
                "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",  # and 5
                "OMPI_MCA_pml": "ob1",  # looking for a fast network takes longer than a test
            },
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def __call__(self, ranks, *arguments, status=0):
        with self.start(ranks, *arguments) as process:
            try:
                out, error = process.communicate(timeout=120)
            finally:
                process.terminate()
        assert process.returncode == status, out + error
        return subprocess.CompletedProcess(arguments, status, out, error)


@pytest.fixture
def mpirun(cortimap):
    return Job(cortimap)
