"""Quantities are read and written as NumPy's arrays are."""

import matplotlib.pyplot as plt
import numpy as np
import polylbm as plbm
import pytest
from support import make_fluid, make_ions

MASK = np.random.default_rng(1).random((6, 5, 4)) < 0.3
INDICES = [
    np.s_[...],
    np.s_[2],
    np.s_[-1, -2, -3],
    np.s_[1, 2, 3, 0],
    np.s_[:, :, 2],
    np.s_[1:5:2, ::-1],
    np.s_[4:0:-3, ..., 1:],
    np.s_[..., 1],
    np.s_[None, 1, ..., None, ::2],
    np.s_[3:3],
    np.s_[-100:100, np.int8(1)],
    np.s_[[0, 4], :, [1, 3]],
    MASK,
]


@pytest.fixture
def filled():
    fluid = make_fluid()
    values = np.random.default_rng(2).uniform(-1e-3, 1e-3, (6, 5, 4, 3)).astype(np.float32)
    fluid.lasting_force = values
    return fluid.lasting_force, values


@pytest.mark.parametrize("index", INDICES)
def test_an_index_reads_what_numpy_would(filled, index):
    quantity, values = filled
    np.testing.assert_array_equal(quantity[index], values[index], strict=True)


@pytest.mark.parametrize("index", INDICES)
def test_an_index_writes_what_numpy_would(filled, index):
    quantity, values = filled
    for source in 0.25, np.arange(values[index].size).reshape(values[index].shape) / 1024:
        quantity[index] = values[index] = source
        np.testing.assert_array_equal(quantity, values)
    quantity.add(0.5, index)
    values[index] += 0.5
    np.testing.assert_array_equal(quantity, values)


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int64, np.float16, ">f4", np.longdouble])
@pytest.mark.parametrize("arrange", [np.asarray, np.asfortranarray, lambda a: np.repeat(a[::-1], 2, 0)[::-2]])
def test_masks_and_sources_may_have_any_type_and_order(dtype, arrange):
    fluid, given = make_fluid(), arrange(MASK.astype(dtype))
    fluid.lasting_force[..., 2] = given
    fluid.add_wall(given)
    np.testing.assert_array_equal(fluid.lasting_force[..., 2], MASK)
    np.testing.assert_array_equal(fluid.is_wall[...], MASK, strict=True)


def test_a_source_is_broadcast_and_other_cells_keep_their_populations():
    fluid = make_fluid()
    fluid.populations.add(np.random.default_rng(3).uniform(0, 1e-3, fluid.populations.shape))
    before = fluid.populations[1::2]
    fluid.velocity[::2] = (0.01, 0.02, 0)
    np.testing.assert_allclose(fluid.velocity[4, 1, 1], (0.01, 0.02, 0), atol=1e-8)
    np.testing.assert_array_equal(fluid.populations[1::2], before)


@pytest.mark.parametrize(
    ("error", "index", "source"),
    [
        (IndexError, 6, 0),
        (IndexError, (0, 0, 0, 3), 0),
        (IndexError, (0, 0, 0, 0, 0), 0),
        (ValueError, 0, np.zeros(4)),
        (ValueError, ..., (0, 0, np.nan)),
        (ValueError, ..., 1j),
        (ValueError, ..., "1"),
    ],
)
def test_a_refused_assignment_changes_nothing(filled, error, index, source):
    quantity, values = filled
    with pytest.raises(error):
        quantity[index] = source
    np.testing.assert_array_equal(quantity, values)


def test_results_have_the_solvers_precision_and_axes():
    assert make_fluid((4, 3)).pressure_tensor[...].shape == (4, 3, 3, 3)
    assert make_fluid().density[...].dtype == np.float32
    assert make_ions().add_species("dye", 0.1).density[...].dtype == np.float64
    with pytest.raises(ValueError, match="read-only"):
        make_fluid().pressure = 0


def test_sums_profiles_and_averages_agree_with_numpy(filled):
    quantity, values = filled
    np.testing.assert_allclose(quantity.sum(np.s_[1:3]), values[1:3].sum((0, 1, 2), float))
    np.testing.assert_allclose(quantity.profile("y"), values.mean((0, 2), float))
    average = plbm.TimeAverage(quantity)
    for factor in 1, 4:
        quantity[...] = factor * values
        average.sample()
    np.testing.assert_allclose(average.mean[:, 1], 2.5 * values[:, 1], rtol=1e-6)
    np.testing.assert_allclose(average.variance, (1.5 * values) ** 2, rtol=1e-6)


def test_results_on_the_backend_can_be_assigned(filled):
    quantity, values = filled
    quantity[::2, :, 0] = quantity.on_device[::-2, :, 3]
    values[::2, :, 0] = values[::-2, :, 3]
    np.testing.assert_array_equal(quantity, values)


def test_a_plot_has_x_across_and_leaves_out_walls():
    fluid = make_fluid()
    fluid.density = 1 + np.indices(fluid.cells)[0] / 64
    fluid.add_wall(MASK)
    drawn = fluid.density.plot(plt.subplots()[1], normal="y", at=-1).get_array()
    np.testing.assert_array_equal(drawn.mask, MASK[:, -1].T)
    np.testing.assert_allclose(drawn.filled(0), fluid.density[:, -1].T)
