"""Each model is reached from Python with its arguments in their places."""

import numpy as np
import polylbm as plbm
import pytest
from support import make_fluid, make_ions

X, Y, Z = np.indices((12, 11, 10)) + 0.5
BALL = np.sqrt((X - 6) ** 2 + (Y - 5) ** 2 + (Z - 4) ** 2) - 3.2
CORNERS = [(1, 1, 1), (9.2, 1, 1), (1, 9.2, 1), (1, 1, 9.2)]
SPHERE, PLANE = plbm.Sphere((6, 5, 4), 3.2), plbm.Plane((0, 5, 0), (0, 1, 0))


@pytest.mark.parametrize(
    ("shape", "solid"),
    [
        (plbm.Smooth(SPHERE), BALL < 0),
        (plbm.Cuboid((1, 2, 3), (4, 4, 9)), (abs(X - 2.5) < 1.5) & (abs(Y - 3) < 1) & (abs(Z - 6) < 3)),
        (plbm.Cylinder((6, 5, 4), 3, axis=(1, 0, 0), length=4), (np.hypot(Y - 5, Z - 4) < 3) & (abs(X - 6) < 2)),
        (plbm.Ellipsoid((6, 5, 4), (2, 4, 3)), ((X - 6) / 2) ** 2 + ((Y - 5) / 4) ** 2 + ((Z - 4) / 3) ** 2 < 1),
        (plbm.Cone((6, 5, 0), (6, 5, 8), 4), np.hypot(X - 6, Y - 5) < 4 - Z / 2),
        (
            plbm.TriangleMesh(CORNERS, [(0, 1, 2), (0, 1, 3), (0, 2, 3), (1, 2, 3)]),
            (X + Y + Z < 11.2) & (X > 1) & (Y > 1) & (Z > 1),
        ),
        (plbm.VoxelMask(BALL[2:, 1:] < 0, offset=(2, 1, 0)), BALL < 0),
        (plbm.SampledDistance(BALL), BALL < 0),
        (plbm.SignedDistance(lambda x, y, z: x - 2 * y + z / 3), X - 2 * Y + Z / 3 < 0),
        (lambda x, y, z: x + 3 < z, X + 3 < Z),
        ((SPHERE - PLANE) | (Z < 1), (BALL < 0) & (Y > 5) | (Z < 1)),
        (~SPHERE & PLANE, (BALL > 0) & (Y < 5)),
    ],
)
def test_a_shape_covers_its_cells(shape, solid):
    fluid = make_fluid(solid.shape)
    fluid.add_wall(shape)
    np.testing.assert_array_equal(fluid.is_wall, solid)


def test_a_sliding_plate_drags_a_fluid_over_a_slipping_one():
    fluid = make_fluid((1, 10), 0.5)
    fluid.add_wall(plbm.Plane((0, 1), (0, 1)), slip=2)
    plate = fluid.add_wall(plbm.Plane((0, 9), (0, -1)), (0.01, 0))
    fluid.step(2000)
    np.testing.assert_allclose(fluid.velocity[0, 1:9, 0], 0.001 * (np.arange(8) + 2.5), rtol=5e-3)
    np.testing.assert_allclose(fluid.gauge_force_on(plate), (-0.5 * 0.001, 0, 0), atol=3e-6)


@pytest.mark.parametrize("condition", [plbm.Outflow(), plbm.FixedPressure()])
def test_what_enters_by_an_inflow_leaves_by_an_outlet(condition):
    fluid = make_fluid((12, 3), 0.5)
    inlet = fluid.add_opening(plbm.Plane((1, 0), (1, 0)), plbm.Inflow((0.01, 0)))
    outlet = fluid.add_opening(plbm.Plane((11, 0), (-1, 0)), condition)
    fluid.set_opening(inlet, plbm.Inflow(lambda x, y, z: (0.02, 0)))
    fluid.step(4000)
    np.testing.assert_allclose([fluid.flow_through(inlet), fluid.flow_through(outlet)], [-0.06, 0.06], rtol=1e-3)


@pytest.mark.parametrize("protocol", [plbm.SteadyShear(0.008), lambda t: (0.008 * t, 0.008)])
def test_shear_gives_a_linear_profile(protocol):
    fluid = make_fluid((8, 4, 4), 0.5)
    fluid.set_shear(protocol, flow="z", normal="x")
    fluid.step(301)
    np.testing.assert_allclose(fluid.velocity.profile("x")[:, 2], 0.001 * (np.arange(8) - 3.5), atol=1e-7)
    assert fluid.shear.velocity == 0.008


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_particles_exchange_momentum_with_the_fluid(dtype):
    fluid = make_fluid()
    fluid.velocity = (0.01, 0, 0)
    table = np.random.default_rng(1).uniform(-0.02, 0.02, (7, 9)).astype(dtype)
    positions, velocities, forces = 1000 * table[:, :3], table[:, 3:6], table[:, 6:]
    forces[...] = 0
    np.testing.assert_allclose(plbm.interpolate(fluid.velocity, positions), [(0.01, 0, 0)] * 7, atol=1e-8)
    plbm.couple(fluid, positions, velocities, forces, 0.1, kernel="three_point")
    np.testing.assert_allclose(forces, 0.1 * ((0.01, 0, 0) - velocities), atol=1e-8)
    plbm.spread(fluid, [(1, 2, 3)], [(0, 0, 0.5)])
    np.testing.assert_allclose(fluid.queued_force.sum(), (0, 0, 0.5) - forces.sum(0), atol=1e-7)


def test_bodies_take_their_forces_and_leave_when_closed():
    fluid = make_fluid((16, 16, 16))
    bodies = plbm.Suspension(fluid)
    first = bodies.add(plbm.Sphere((4, 4, 4), 2.5), density=3)
    second = bodies.add(plbm.Ellipsoid((11, 11, 11), (3, 2, 2)))
    bodies.external_force[0] = (0, 0.01, 0)
    plbm.step(fluid, bodies, 50)
    momentum = fluid.momentum_density.sum() + sum(bodies.mass(each) * bodies.velocity[each] for each in bodies)
    np.testing.assert_allclose(momentum, (0, 0.5, 0), atol=1e-5)
    np.testing.assert_array_equal(bodies.position[1], bodies.position[second])
    with pytest.raises(ValueError, match=f"overlaps body {first.id}"):
        bodies.add(plbm.Sphere((5, 4, 4), 2))
    with pytest.raises(RuntimeError, match="suspension"):
        fluid.step()
    bodies.close()
    fluid.step()
    assert fluid.is_wall.sum() == 0


def test_a_salt_conducts_and_its_solutes_are_carried_to_second_order():
    ions = make_ions(kT=0.01, permittivity=100, external_field=(1e-4, 0, 0))
    for valency in 1, -1:
        ions.add_species(f"ion {valency}", 0.1, valency, 0.03)
    assert ions.current("x", 0) == pytest.approx(2 * 0.03 * 0.1 * 1e-4 / 0.01 * 20)

    fluid, carried, x = make_fluid((64, 1)), make_ions((64, 1)), np.arange(64) + 0.5
    fluid.velocity = (0.05, 0, 0)
    dye = carried.add_species("dye", 0.01, friction=False)
    dye.density[:, 0] = np.exp(-((x - 20) ** 2) / 32)
    plbm.step(fluid, carried, 400)
    assert np.average((x - 40) ** 2, weights=dye.density[:, 0]) == pytest.approx(16 + 8, rel=0.02)


def test_electrodes_hold_a_capacitors_charge():
    ions = make_ions((10, 2), kT=1, permittivity=3)
    ions.add_boundary(plbm.Plane((1, 0), (1, 0)), plbm.Electrode(0))
    plate = ions.add_boundary(plbm.Plane((9, 0), (-1, 0)), plbm.Electrode(1))
    ions.set_boundary(plate, plbm.Electrode(2))
    assert ions.charge_on(plate) == pytest.approx(3 * 2 * 2 / 8)


def test_a_reaction_turns_one_species_into_another():
    ions = make_ions()
    fuel, waste = ions.add_species("fuel", 0.1, density=2), ions.add_species("waste", 0.1)
    ions.add_reaction(0.01, [(fuel, -1, 1), (waste, 3, 0)])
    ions.step(10)
    np.testing.assert_allclose(waste.density, 6 * (1 - 0.99**10))


def test_units_convert_and_judge():
    units = plbm.Units.si(1e-6, 1e-7, 1000)
    assert units.to_lattice("viscosity", 1e-6) == pytest.approx(0.1)
    assert units.of(make_fluid().velocity) == pytest.approx(10)
    assert units.cells(2e-5, 1e-5) == (20, 10)
    assert plbm.assess(units, viscosity=1e-6, speed=0.1).safe
    assert not plbm.assess(units, viscosity=1e-6, speed=5).safe
