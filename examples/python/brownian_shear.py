"""Brownian colloids under shear. In a time t they spread 1 + (rate t)²/3 times as much along the flow as across it."""

import itertools
import sys

import matplotlib.pyplot as plt
import numpy as np
import polylbm as plbm

SIDE, RATE = 32, 2e-3
EVERY, FRAMES, LONGEST = 100, 200, 10

fluid = plbm.Fluid((SIDE,) * 3, viscosity=0.1, kT=1e-3, seed=1, collision="thermal_trt")
fluid.velocity[..., 0] = RATE * (np.arange(SIDE)[:, None] + 0.5 - SIDE / 2)
fluid.set_shear(plbm.SteadyShear(RATE * SIDE), flow="x", normal="y")
colloids = plbm.Suspension(fluid)
for x, y, z in itertools.product((8, 24), (4, 12, 20, 28), (8, 24)):
    colloids.add(plbm.Sphere(center=(x, y, z + y), radius=2), velocity=(RATE * (y - SIDE / 2), 0, 0))

frames = []
for _ in range(FRAMES):
    plbm.step(fluid, colloids, EVERY)
    frames.append(colloids.position[...])
fluid.check()

track, lags = np.array(frames), np.arange(1, LONGEST + 1)
strains = RATE * EVERY * lags
spreads = np.empty((LONGEST, 3))
for lag, strain in zip(lags, strains, strict=True):
    moves = track[lag:] - track[:-lag]
    moves[..., 0] -= strain * (track[:-lag, :, 1] - SIDE / 2)  # what the flow at the start would have carried
    spreads[lag - 1] = np.mean(moves**2, axis=(0, 1))

across = spreads[:, 1:].mean(axis=1)
expected = 1 + strains**2 / 3
ratio = spreads[-1, 0] / across[-1]
standard_error = expected[-1] * np.sqrt(3 / (len(colloids) * FRAMES / LONGEST))
print(f"at a strain of {strains[-1]}: {ratio:.2f} ± {standard_error:.2f}, expected {expected[-1]:.2f}")

figure, (left, right) = plt.subplots(1, 2, figsize=(8, 3.2), layout="constrained")
left.plot(strains, spreads[:, 0], "o", label="along the flow")
left.plot(strains, across, "s", label="across it")
left.plot(strains, across * expected, label="across it, times 1 + strain²/3")
left.set(xlabel="strain", ylabel="mean squared way in cells²")
left.legend()
fluid.velocity.plot(right, at=int(track[-1, 0, 2] % SIDE), component=0, cmap="coolwarm")
figure.savefig("brownian_shear.png")
sys.exit(0 if abs(ratio - expected[-1]) < 3 * standard_error else 1)
