"""Policies that are compiled on first use."""

import os

import numpy as np
import polylbm as plbm
import pytest
from support import BACKEND, make_fluid, make_ions, output_of, start

D3Q15 = """
#include <array>
struct d3q15 {
  static constexpr std::array<std::array<int, 3>, 15> velocities{{
      {0, 0, 0}, {1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1},
      {1, 1, 1}, {1, 1, -1}, {1, -1, 1}, {1, -1, -1}, {-1, 1, 1}, {-1, 1, -1}, {-1, -1, 1}, {-1, -1, -1}}};
  static constexpr double a = 1.0 / 9, b = 1.0 / 72;
  static constexpr std::array weights{2 * a, a, a, a, a, a, a, b, b, b, b, b, b, b, b};
};
"""

THICKER = """
struct thicker {
  double factor = 1;
  template <class Real>
  POLYLBM_HOST_DEVICE Real rates(const polylbm::cell_state<Real>& cell) const {
    return polylbm::rate_for(Real(factor) * cell.viscosity);
  }
};
"""

on_the_cpu = pytest.mark.skipif(BACKEND != "cpu", reason="it tests the host's tools")


def viscosity_of(fluid):
    wavenumber = 2 * np.pi / fluid.cells[0]
    fluid.velocity[:, 1] = 0.01 * np.sin(wavenumber * np.arange(fluid.cells[0]))
    fluid.step(50)
    before = np.linalg.norm(fluid.velocity)
    fluid.step(500)
    return np.log(before / np.linalg.norm(fluid.velocity)) / (500 * wavenumber**2)


@on_the_cpu
def test_a_stencil_can_be_given_as_text(monkeypatch):
    monkeypatch.setenv("CXXFLAGS", "-O0")  # a whole core is compiled, for a few cells
    fluid = make_fluid((64,), 0.1, stencil=plbm.Policy("d3q15", source=D3Q15))
    assert fluid.populations.shape == (64, 15)
    assert viscosity_of(fluid) == pytest.approx(0.1, rel=5e-3)


@on_the_cpu
def test_two_processes_share_one_compilation_and_new_constants_need_none(tmp_path):
    script = """
        from test_policies import *
        print(viscosity_of(make_fluid((64,), 0.05, collision=plbm.Policy("thicker", source=THICKER, factor={}))))
    """
    processes = [start(script.format(factor), POLYLBM_CACHE=str(tmp_path)) for factor in (2, 3)]
    outputs = [output_of(each) for each in processes]
    assert "".join(outputs).count("polylbm: compiling") == 1
    assert [float(each.split()[-1]) for each in outputs] == pytest.approx([0.1, 0.15], rel=5e-3)


@on_the_cpu
def test_the_short_list_needs_no_compilation(tmp_path, monkeypatch):
    monkeypatch.setenv("POLYLBM_CACHE", str(tmp_path))
    make_fluid(), make_fluid(collision="thermal_trt"), make_ions()
    assert os.listdir(tmp_path) == []


@on_the_cpu
def test_a_compile_error_shows_the_line_of_the_users_text():
    with pytest.raises(plbm.BuildError, match=r"your_collision.hpp:3:\d+: error: .*duble"):
        make_fluid(collision=plbm.Policy("thicker", source=THICKER.replace("double", "duble")))


@on_the_cpu
def test_a_missing_library_is_named(tmp_path):
    script = """
        for attempt in lambda: make_ions(poisson="fft_poisson"), lambda: plbm.Checkpoint("state.h5"):
            try:
                attempt()
            except plbm.BuildError as error:
                print(error)
    """
    output = output_of(start(script, PKG_CONFIG_LIBDIR=str(tmp_path), PKG_CONFIG_PATH=""))
    assert "install libfftw3-dev" in output
    assert "install libhdf5-dev" in output
