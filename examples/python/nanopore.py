"""The current through a charged, conical pore against the voltage, in SI units. The two directions differ."""

import sys

import matplotlib.pyplot as plt
import numpy as np
import polylbm as plbm
from polylbm import si

NM = 1e-9
WALL_CHARGE = -0.005
# 20 mM potassium chloride at 25 °C.
KT, WATER, SALT, DIFFUSION = 298.15 * si.boltzmann, 78.4 * si.vacuum_permittivity, 20 * si.avogadro, 2e-9

# A steady state depends on the dynamic viscosity alone, so a denser water keeps it and reduces the Schmidt number.
units = plbm.Units.si(cell_size=NM, time_step=6e-11, density=0.89e-3 / DIFFUSION)
cells = units.cells(26 * NM, 12 * NM, 12 * NM)
x, y, z = np.indices(cells) + 0.5
radius = 1.5 + 3.5 * (x - 7) / 12
membrane = (7 < x) & (x < 19) & (np.hypot(y - 6, z - 6) > radius)

permittivity, bulk = units.to_lattice("permittivity", WATER), units.to_lattice("number_density", SALT)
fluid = plbm.Fluid(cells, units.to_lattice("viscosity", DIFFUSION))
fluid.add_wall(membrane)
solver = plbm.Policy("iterative_poisson", tolerance=1e-4)
ions = plbm.Electrolyte(
    cells, kT=units.to_lattice("energy", KT), permittivity=permittivity, fitted_walls=True, poisson=solver
)
ions.add_boundary(membrane, plbm.SurfaceCharge(units.to_lattice("surface_charge", WALL_CHARGE)))
ions.permittivity[membrane] = permittivity / 20

# The fluid passes through the electrodes. In front of each, the salt is held at its bulk density.
driven = ions.add_boundary(x < 1, plbm.Electrode(0))
ions.add_boundary(x > 25, plbm.Electrode(0))
for name, valency in ("K+", 1), ("Cl-", -1):
    ion = ions.add_species(name, units.to_lattice("diffusion", DIFFUSION), valency, bulk)
    ions.add_boundary((x == 1.5) | (x == 24.5), plbm.FixedDensity(ion, bulk))

voltages, currents = np.linspace(-0.2, 0.2, 5), []
for voltage in voltages:
    ions.set_boundary(driven, plbm.Electrode(units.to_lattice("potential", voltage)))
    plbm.step(fluid, ions, 1500)
    currents.append(units.from_lattice("current", ions.current("x", 7)))
    print(f"{1e3 * voltage:4.0f} mV: {1e12 * currents[-1]:6.1f} pA")
ions.check()

# The estimate has slices in series, each with Donnan's number of ions, and Hall's access resistance at both mouths.
radii = NM * radius[7:19, 0, 0]
carriers = np.hypot(2 * SALT, 2 * WALL_CHARGE / (si.elementary_charge * radii))
hindrance = np.sum(NM / (carriers * np.pi * radii**2)) + (1 / 1.5 + 1 / 5) / (NM * 8 * SALT)
estimate = si.elementary_charge**2 * DIFFUSION / (KT * hindrance)

figure, (left, right) = plt.subplots(1, 2, figsize=(8, 3), layout="constrained", width_ratios=(2, 3))
left.plot(1e3 * voltages, 1e12 * np.array(currents), "o-", label="measured")
left.plot(1e3 * voltages, 1e12 * estimate * voltages, ":", label="estimate")
left.set(xlabel="voltage in mV", ylabel="current in pA")
left.legend()
ions.species[0].density.plot(right, units=units)
figure.savefig("nanopore.png")
sys.exit(0 if abs(np.ptp(currents) / np.ptp(voltages) / estimate - 1) < 0.2 else 1)
