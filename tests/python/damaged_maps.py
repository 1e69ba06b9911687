"""Maps whose spacing and pinwheels are known, and the damage that imaging does to them."""

import numpy as np

SIDE = 192
ROWS, COLUMNS = np.mgrid[:SIDE, :SIDE]


def noise_with(spectrum, random, side=SIDE):
    """Complex, with an r.m.s. of 1. `spectrum` gives the amplitude at each frequency."""
    k = np.hypot(*np.meshgrid(*2 * [np.fft.fftfreq(2 * side)]))
    modes = random.normal(size=k.shape) + 1j * random.normal(size=k.shape)
    z = np.fft.ifft2(modes * spectrum(k))[:side, :side]
    return z / np.sqrt(np.mean(abs(z) ** 2))


def ring_map(random, spacing, side=SIDE):
    return noise_with(lambda k: np.exp(-(((k * spacing - 1) / 0.15) ** 2) / 2), random, side)


def responses_to(z, count=8):
    return np.real(z * np.exp(-2j * np.pi * np.arange(count) / count)[:, None, None])


def true_density(z, spacing, mask):
    corners = [z[:-1, :-1], z[:-1, 1:], z[1:, 1:], z[1:, :-1]]
    winding = sum(np.angle(corners[(i + 1) % 4] * corners[i].conj()) for i in range(4))
    return np.mean(abs(winding[mask[1:, 1:]]) > np.pi) * spacing**2


def irregular_mask(random):
    place = (COLUMNS + 1j * ROWS) / SIDE - 0.5 - 0.5j
    edge = 0.45 + 0.04 * np.cos(3 * np.angle(place) + random.uniform(0, 6))
    return (abs(place) < edge) & (abs(place - 0.15) > 0.06)


def damaged(z, random, noise=1.0, gradient=1.0, vessels=2.0):
    """Eight responses, with white noise, slow patterns and six streaks that differ between them."""
    stack = responses_to(z) + noise * random.normal(size=(8, SIDE, SIDE))
    for frame in stack:
        slow = noise_with(lambda k: np.exp(-((k * SIDE) ** 2) / 2), random).real
        frame += gradient * slow / slow.std()
    for _ in range(6):
        turn, offset, phase = (
            random.uniform(0, np.pi),
            random.uniform(-60, 60),
            random.uniform(0, 6),
        )
        place = (COLUMNS - SIDE / 2 + 1j * (ROWS - SIDE / 2)) * np.exp(1j * turn)
        away = place.real - offset - 8 * np.sin(place.imag / 25 + phase)
        stack += vessels * random.normal(size=(8, 1, 1)) * np.exp(-((away / 1.5) ** 2) / 2)
    return stack
