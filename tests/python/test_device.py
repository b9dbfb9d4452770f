"""Arrays pass to and from CuPy and PyTorch on the device, in the order of their streams."""

import numpy as np
import polylbm as plbm
import pytest
from support import BACKEND, make_fluid

pytestmark = pytest.mark.skipif(BACKEND != "gpu", reason="it needs a GPU")

DELAY = """
extern "C" __global__ void fill_late(float* values, int count, float value) {
  for (const long long start = clock64(); clock64() - start < 400000000;) {}
  for (int k = 0; k < count; ++k) values[k] = value;
}
"""


def test_a_write_waits_for_cupys_stream():
    cupy = pytest.importorskip("cupy")
    fluid = make_fluid()
    source = cupy.zeros((6, 5, 4, 3), cupy.float32)
    fluid.lasting_force = source  # the first call of a kernel waits for the whole device
    with cupy.cuda.Stream(non_blocking=True):
        cupy.RawKernel(DELAY, "fill_late")((1,), (1,), (source, np.int32(source.size), np.float32(0.5)))
        fluid.lasting_force = source
    np.testing.assert_array_equal(fluid.lasting_force, 0.5)


def test_particles_wait_for_pytorchs_stream():
    torch = pytest.importorskip("torch")
    fluid = make_fluid()
    positions, table = torch.ones(100, 3, device="cuda"), torch.zeros(100, 6, device="cuda")
    plbm.couple(fluid, positions, table[:, :3], table[:, 3:], 0.5)
    table[:, :3].fill_(0)
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(400_000_000)
        table[:, :3].fill_(0.01)
        plbm.couple(fluid, positions, table[:, :3], table[:, 3:], 0.5)
        np.testing.assert_allclose(table[:, 3:].cpu(), -0.005, rtol=1e-6)


@pytest.mark.parametrize("library", ["cupy", "torch"])
def test_a_result_is_complete_on_any_stream_and_is_shared(library):
    xp = pytest.importorskip(library)
    fluid = make_fluid((128, 128, 128), body_force=(1e-6, 0, 0))
    with xp.cuda.Stream(non_blocking=True) if library == "cupy" else xp.cuda.stream(xp.cuda.Stream()):
        fluid.step(500)
        result = fluid.velocity.on_device[:, ::2, 5, 0]
        first, second = xp.from_dlpack(result), xp.from_dlpack(result)
        assert result.__dlpack_device__() == (2, 0)
        assert first.shape == (128, 64)
        assert float(first.min()) == pytest.approx(5e-4, rel=2e-3)
        first[0, 0] = 7
        assert float(second[0, 0]) == 7


def test_bodies_and_interpolation_stay_on_the_device():
    cupy = pytest.importorskip("cupy")
    fluid = make_fluid((12, 12, 12))
    fluid.velocity = (0, 0.02, 0)
    found = cupy.from_dlpack(plbm.interpolate(fluid.velocity, cupy.ones((5, 3))))
    np.testing.assert_allclose(found.get(), [(0, 0.02, 0)] * 5, atol=1e-8)
    bodies = plbm.Suspension(fluid)
    bodies.add(plbm.Sphere((5, 6, 7), 2.5))
    bodies.velocity = cupy.from_dlpack(bodies.position.read()) / 1000
    np.testing.assert_allclose(bodies.velocity, [(0.005, 0.006, 0.007)])
