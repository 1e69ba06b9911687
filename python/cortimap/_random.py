"""Random numbers for the user's code, keyed as the engine's are."""

import numpy as np

# The engine's purposes, and one more for what a model draws while it learns.
START, STIMULUS, LEARNING = 1, 2, 100


class Streams:
    """A generator whose draws depend on the seed, their purpose and a step, and nothing else."""

    def __init__(self, seed: int) -> None:
        self._bits = np.random.Philox(key=seed)
        self._generator = np.random.Generator(self._bits)
        self._state = self._bits.state

    def at(self, purpose: int, step: int) -> np.random.Generator:
        # The low words of the counter are left to the draws.
        self._state["state"]["counter"][2:] = step, purpose
        self._bits.state = self._state
        return self._generator
