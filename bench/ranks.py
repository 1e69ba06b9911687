"""Time one MPI rank against two, and a file that is larger than the memory that the run may have.

Run it with build/venv/bin/python after scripts/test and scripts/packages bench. It needs 9 GB in
the temporary folder.
"""

import os
import resource
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import h5py
import numpy as np

PROGRAM = str(Path(__file__).resolve().parents[1] / "build" / "cortimap")
QUIETLY = ["--quiet", "--no-report", "--force"]
CAP_BYTES = 1_000_000_000


def write_clusters(path: Path, rows: int, columns: int) -> None:
    random = np.random.default_rng(0)
    centres = random.normal(size=(50, columns)).astype(np.float32)
    table = np.lib.format.open_memmap(path, "w+", np.float32, (rows, columns))
    for piece in np.array_split(table, rows // 100_000):
        piece[:] = centres[random.integers(50, size=len(piece))]
        piece += random.standard_normal(piece.shape, np.float32)
    table.flush()


def measure(command: list[str], cap: int = resource.RLIM_INFINITY) -> tuple[float, float]:
    """Gives the seconds from start to exit, and the peak resident megabytes."""
    start = time.perf_counter()
    timed = subprocess.run(
        ["/usr/bin/time", "-f", "%M", *command],
        env=os.environ | {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (cap, cap)),
        capture_output=True,
        check=True,
    )
    return time.perf_counter() - start, int(timed.stderr.split()[-1]) * 1.024 / 1000


def compare_ranks(name: str, arguments: list[str]) -> None:
    def seconds(ranks: int) -> float:
        launch = ["mpirun", "-n", str(ranks), f"{PROGRAM}-mpi"]
        return measure([*launch, *arguments, "--threads", "1", *QUIETLY])[0]

    pairs = [(seconds(1), seconds(2)) for _ in range(3)]
    one, two = (statistics.median(times) for times in zip(*pairs, strict=True))
    print(f"{name}: one rank {one:.1f} s, two {two:.1f} s, gain {one / two:.2f}", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        compare_ranks("8 Goodhill runs", ["sweep", "goodhill", "--seeds", "8", "-o", "goodhill"])
        compare_ranks("2,000 lines runs", ["sweep", "lines", "--seeds", "2000", "-o", "lines"])
        write_clusters(Path("rows.npy"), 1_000_000, 64)
        compare_ranks("train, 10^6 x 64", ["train", "rows.npy", "-o", "rows.h5"])

        write_clusters(Path("large.npy"), 10_000_000, 100)
        with h5py.File("large.h5", "w") as file:
            file["rows"] = np.load("large.npy", mmap_mode="r")
        for name, data, cap in (
            ("in memory", "large.npy", resource.RLIM_INFINITY),
            ("under 1 GB", "large.npy", CAP_BYTES),
            ("as HDF5, under 1 GB", "large.h5:/rows", CAP_BYTES),
        ):
            train = [PROGRAM, "train", data, "--shape", "20x20", "-o", "map.h5", *QUIETLY]
            seconds, megabytes = measure(train, cap)
            print(f"4 GB {name}: {seconds:.0f} s, {megabytes:.0f} MB", flush=True)


if __name__ == "__main__":
    main()
