"""How colloids hinder each other as they settle: in a cubic array, against Hasimoto's series, and at random."""

import sys

import matplotlib.pyplot as plt
import numpy as np
import polylbm as plbm
from numpy.typing import ArrayLike, NDArray

RADIUS, VISCOSITY, GRAVITY = 4, 0.5, 5e-4
VOLUME = 4 / 3 * np.pi * RADIUS**3
STOKES = VOLUME * GRAVITY / (6 * np.pi * VISCOSITY * RADIUS)  # of one sphere with twice the fluid's density


def settle(side: int, centres: ArrayLike) -> tuple[float, plbm.Fluid]:
    """The spheres' mean speed against the box's mean flow, over Stokes's."""
    fluid = plbm.Fluid((side,) * 3, VISCOSITY)
    colloids = plbm.Suspension(fluid, gravity=(0, -GRAVITY, 0), balance_forces=True)
    for centre in np.asarray(centres):
        colloids.add(plbm.Sphere(centre, RADIUS), density=2)
    plbm.step(fluid, colloids, 500)
    start, steps = colloids.position[...], 1500
    plbm.step(fluid, colloids, steps)
    speed = np.mean(start - colloids.position[...], axis=0)[1] / steps
    # The whole momentum stays zero, so the spheres' extra mass drives the mean flow upwards.
    return speed * (1 + len(colloids) * VOLUME / side**3) / STOKES, fluid


def scattered(side: int, count: int) -> NDArray[np.float64]:
    generator, centres = np.random.default_rng(1), np.empty((0, 3))
    while len(centres) < count:
        tried = generator.uniform(0, side, 3)
        if np.all(np.linalg.norm((centres - tried + side / 2) % side - side / 2, axis=1) > 2 * RADIUS):
            centres = np.vstack([centres, tried])
    return centres


sides, counts = np.array([28, 20, 16, 13]), np.array([6, 12, 18])
fractions = VOLUME / sides**3
series = 1 - 1.7601 * np.cbrt(fractions) + fractions - 1.5593 * fractions**2
ordered = np.array([settle(side, [(0.3, 0, 0.1)])[0] for side in sides])
random, fluids = zip(*(settle(32, scattered(32, count)) for count in counts), strict=True)
for row in zip(fractions, ordered, series, strict=True):
    print("volume fraction {:.3f}: {:.3f} of Stokes's speed, by the series {:.3f}".format(*row))

figure, (left, right) = plt.subplots(1, 2, figsize=(8, 3.2), layout="constrained")
left.plot(fractions, series, label="Hasimoto")
left.plot(fractions, ordered, "o", label="cubic array")
left.plot(counts * VOLUME / 32**3, random, "s", label="at random")
left.set(xlabel="volume fraction", ylabel="speed over Stokes's")
left.legend()
fluids[-1].velocity.plot(right, component=1, cmap="coolwarm")
figure.savefig("sedimentation.png")
sys.exit(0 if np.allclose(ordered, series, rtol=0.05) and np.all(np.diff(random) < 0) else 1)
