"""Time training through Python beside the command line.

Run it with build/venv/bin/python after scripts/test, with build/python on PYTHONPATH.
"""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cortimap
import numpy as np
from cortimap._request import Config
from cortimap._types import Settings
from ranks import PROGRAM, QUIETLY, write_clusters


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def compare(name: str, arguments: list[str], in_python: Callable[[], object]) -> None:
    def typed() -> None:
        command = [PROGRAM, *arguments, "-o", "typed.h5", *QUIETLY]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)

    pairs = [(seconds(typed), seconds(in_python)) for _ in range(7)]
    line, python = (statistics.median(times) for times in zip(*pairs, strict=True))
    print(f"{name}: command line {line:.3f} s, Python {python:.3f} s, ratio {python / line:.2f}")


def step_by_step(simulation: cortimap.Simulation, steps: int) -> float:
    start = time.perf_counter()
    for _ in range(steps):
        simulation.advance(1)
    return time.perf_counter() - start


def compare_steps(steps: int = 1000) -> None:
    settings = {"steps": steps, "record.snapshots": 1}

    def gcal() -> cortimap.Simulation:
        return cortimap.Simulation("gcal", settings, threads=1)

    ratio = statistics.median(
        step_by_step(gcal(), steps) / seconds(gcal().advance) for _ in range(3)
    )
    print(f"gcal, a step at a time / in one call: {ratio:.2f}")

    simulation = gcal()
    pictures = np.random.default_rng(1).random((200, *simulation.input_shape), np.float32)
    responding = seconds(lambda: simulation.respond(pictures))
    ratio = responding / seconds(lambda: simulation.learn(pictures))
    print(f"gcal, responding to pictures / learning from them: {ratio:.2f}")

    small = cortimap.Simulation({"model": "som", "lattice": {"shape": [2, 2]}}, threads=1)
    call = step_by_step(small, 100_000) / 100_000
    print(f"a call of advance(1) on four units: {call * 1e6:.1f} microseconds")


def compare_own_code() -> None:
    def step_of(config: Config, steps: int, settings: Settings, **options: Any) -> float:
        settings = {"steps": steps, "record.snapshots": 1, **settings}
        simulation = cortimap.Simulation(config, settings, threads=1, **options)
        return seconds(simulation.advance) / steps * 1e6

    som = {"model": "som"}
    in_blocks = cortimap.in_blocks()(lambda steps, rng: rng.random((len(steps), 2)))
    rule: Settings = {"projection.afferent.rule": lambda w, x, y: y * x}
    skipping = {**rule, "projection.afferent.skip_silent_units": True}
    for name, microseconds in {
        "som, built-in stimulus": step_of(som, 200_000, {}),
        "som, a function": step_of(som, 200_000, {}, stimuli=lambda step, rng: rng.random(2)),
        "som, a function in blocks": step_of(som, 200_000, {}, stimuli=in_blocks),
        "a Python model that does nothing": step_of(Idle, 200_000, {}),
        "gcal, built-in rule": step_of("gcal", 500, {}),
        "gcal, Python rule on active units": step_of("gcal", 500, skipping),
        "gcal, Python rule on all units": step_of("gcal", 500, rule),
    }.items():
        print(f"{name}: {microseconds:.1f} microseconds a step")


class Idle(cortimap.Model):
    def start(self, rng: np.random.Generator) -> dict[str, float]:
        return {"x": 0.0}

    def step(self, stimulus: object, rng: np.random.Generator) -> None:
        pass


def main() -> None:
    compare_steps()
    compare_own_code()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        compare("run goodhill", ["run", "goodhill"], lambda: cortimap.run("goodhill"))
        write_clusters(Path("rows.npy"), 200_000, 64)
        rows = np.load("rows.npy")
        few = ["--set", "record.snapshots=1"]
        compare("SOM.fit", ["train", "rows.npy", *few], lambda: cortimap.SOM().fit(rows))
        online = {"model": "som", "steps": 1_000_000}
        arguments = ["run", "som", "--set", "stimulus.path=rows.npy", "--set", "steps=1000000"]
        compare("run on an array", arguments, lambda: cortimap.run(online, stimuli=rows))


if __name__ == "__main__":
    main()
