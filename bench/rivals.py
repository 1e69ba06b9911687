"""Trains one map with one rival, in a process of its own: rivals.py RIVAL WORKLOAD

Reads data.npy and start.npy, writes weights.npy, and prints the seconds that training took.
Imports and conversions of the data are not timed.
"""

import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from workloads import RATE, WORKLOADS, Floats, Workload

Result = tuple[float, Any]


def timed(train: Callable[[], object]) -> float:
    begin = time.perf_counter()
    train()
    return time.perf_counter() - begin


def numpy_baseline(work: Workload, data: Floats, start: Floats) -> Result:
    """Winners by a blocked matrix product, sums by a sparse one, and separable smoothing."""
    from scipy.sparse import csc_array

    weights = start.reshape(work.side**2, -1)
    gaps = np.subtract.outer(np.arange(work.side), np.arange(work.side))
    # The scores stay in the cache, unless packing the weights for each product would cost more.
    block = max(2**18 // len(weights), 4 * data.shape[1])

    def train() -> None:
        winners = np.empty(len(data), np.intp)
        for sigma in np.linspace(*work.sigmas, work.steps):
            lengths, doubled = (weights**2).sum(1), np.ascontiguousarray(-2 * weights.T)
            for first in range(0, len(data), block):
                scores = data[first : first + block] @ doubled
                scores += lengths
                scores.argmin(1, out=winners[first : first + block])
            won = (np.ones(len(data), np.float32), winners, np.arange(len(data) + 1))
            sums = csc_array(won, shape=(len(weights), len(data))) @ data
            totals = np.column_stack([sums, np.bincount(winners, minlength=len(weights))])
            bell = np.exp(-(gaps**2) / (2 * sigma**2))
            totals = bell @ (bell @ totals.reshape(work.side, -1)).reshape(work.side, work.side, -1)
            totals = totals.reshape(len(weights), -1)
            weights[:] = totals[:, :-1] / totals[:, -1:]

    return timed(train), weights


def sparse_som(work: Workload, data: Floats, start: Floats) -> Result:
    from scipy.sparse import csr_matrix
    from sparse_som import BSom, Som

    rows = csr_matrix(data)
    first, last = (sigma / 0.3 for sigma in work.sigmas)  # its sigma is 0.3 of its radius
    if work.rule == "batch":
        som = BSom(*start.shape)
        som.codebook = start
        return timed(lambda: som.train(rows, work.steps, first, last)), np.array(som.codebook)
    som = Som(*start.shape)
    som.codebook = start.astype(np.float64)
    return timed(lambda: som.train(rows, work.steps, first, RATE, last)), np.array(som.codebook)


def minisom(work: Workload, data: Floats, start: Floats) -> Result:
    from minisom import MiniSom

    som = MiniSom(*start.shape, work.sigmas[0], RATE, decay_function="linear_decay_to_zero")
    som._sigma_decay_function = lambda first, t, end: first + (work.sigmas[1] - first) * t / end
    som._weights = start.astype(np.float64)
    return timed(lambda: som.train(data, work.steps, random_order=True)), som.get_weights()


def somoclu(work: Workload, data: Floats, start: Floats) -> Result:
    from somoclu import Somoclu

    som = Somoclu(work.side, work.side, start.ravel(), compactsupport=False, std_coeff=1)
    first, last = work.sigmas
    seconds = timed(lambda: som.train(data, work.steps, first, last, scale0=1, scaleN=1))
    return seconds, som.codebook


def xpysom(work: Workload, data: Floats, start: Floats) -> Result:
    from xpysom import XPySom

    som = XPySom(*start.shape, *work.sigmas, decay_function="linear", std_coeff=1, xp=np)
    som._weights = start
    return timed(lambda: som.train(data, work.steps)), som.get_weights()


def fastersom(work: Workload, data: Floats, start: Floats) -> Result:
    """Its sigma can only fall exponentially. `fit` labels the rows too, which is taken off."""
    from fastersom import SOM

    first, last = work.sigmas
    beyond = first * (last / first) ** (work.steps / (work.steps - 1))
    som = SOM(work.side, work.side, work.steps, first, beyond, start, device="cpu")
    return timed(lambda: som.fit(data)) - timed(lambda: som.predict(data)), som.weights_


def kohonen(work: Workload, data: Floats, start: Floats) -> Result:
    """It runs whole epochs, so the time of the nearest whole number is scaled to the steps."""
    rows = data[: work.steps]
    epochs = round(work.steps / len(rows))
    rows.astype(np.float64).tofile("data.bin")
    start.astype(np.float64).tofile("start.bin")
    numbers = (work.side, data.shape[1], epochs, RATE, *work.sigmas)
    command = ["Rscript", str(Path(__file__).with_name("kohonen.R")), *map(str, numbers)]
    seconds = float(subprocess.run(command, capture_output=True, check=True).stdout)
    return seconds * work.steps / (epochs * len(rows)), np.fromfile("weights.bin")


RIVALS: dict[str, dict[str, Callable[[Workload, Floats, Floats], Result]]] = {
    "online": {"sparse-som": sparse_som, "kohonen": kohonen, "MiniSom": minisom},
    "batch": {
        "NumPy": numpy_baseline,
        "fastersom": fastersom,
        "XPySom": xpysom,
        "sparse-som": sparse_som,
        "Somoclu": somoclu,
    },
}

if __name__ == "__main__":
    workload = WORKLOADS[sys.argv[2]]
    begun = np.load("start.npy")
    took, trained = RIVALS[workload.rule][sys.argv[1]](workload, np.load("data.npy"), begun)
    np.save("weights.npy", np.reshape(trained, begun.shape))
    print(took)
