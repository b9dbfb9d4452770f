"""Checkpoints, files for ParaView, and ranks."""

import os
import subprocess

import numpy as np
import polylbm as plbm
import pytest
from support import make_fluid, make_ions, output_of, start


def world(file):
    fluid, ions = make_fluid((12, 11, 10), collision="thermal_trt", kT=1e-6), make_ions((12, 11, 10), kT=1e-3)
    members = fluid, plbm.Suspension(fluid), ions
    return members, plbm.Checkpoint(file, *members)


def test_a_run_resumes_bit_for_bit(tmp_path):
    (first, saved), (second, loaded) = world(tmp_path / "é 1.h5"), world(tmp_path / "é 1.h5")
    first[1].add(plbm.Sphere((5, 5, 5), 2.5), velocity=(0.01, 0, 0))
    first[2].add_species("dye", 0.05, density=1)
    beads, blank = np.arange(12, dtype=np.float32).reshape(4, 3), np.zeros((4, 3), np.float32)
    saved.keep("beads", beads)
    loaded.keep("beads", blank)
    saved.keep_common("tally", (1, 2, 3))
    loaded.keep_common("tally", np.empty(0, int))
    assert plbm.simulate(*first, last_step=5, checkpoint=saved) is plbm.Outcome.FINISHED
    plbm.step(*first, 6)
    plbm.simulate(*second, last_step=11, checkpoint=loaded, resume=True)
    np.testing.assert_array_equal(second[0].populations, first[0].populations)
    np.testing.assert_array_equal(second[1].position, first[1].position)
    np.testing.assert_array_equal(second[2].species[0].density, first[2].species[0].density)
    np.testing.assert_array_equal(blank, beads)
    assert list(loaded["tally"]) == [1, 2, 3]


def test_a_damaged_checkpoint_changes_nothing(tmp_path):
    (fluid, *_), state = world(tmp_path / "state.h5")
    state.save()
    state.file.write_bytes(state.file.read_bytes()[:-1000])
    fluid.step(2)
    with pytest.raises(RuntimeError, match="state.h5"):
        state.load()
    assert fluid.steps == 2


@pytest.mark.skipif("IO_SCENES" not in os.environ, reason="it needs the C++ program")
def test_checkpoints_pass_between_the_languages(tmp_path):
    subprocess.run([os.environ["IO_SCENES"], "files", tmp_path], check=True)
    fluid, ions = make_fluid((7, 8, 5), collision="thermal_trt"), make_ions((7, 8, 5), scheme="central")
    state = plbm.Checkpoint(tmp_path / "state.h5", fluid, ions)
    state.keep("beads", np.empty((0, 3)))
    state.load()
    for name, values in ("populations", fluid.populations), ("density", ions.species[1].density):
        np.testing.assert_allclose(np.ravel(values), np.fromfile(tmp_path / f"{name}.f64"), atol=1e-7)
    np.testing.assert_array_equal(state["beads"].ravel(), np.fromfile(tmp_path / "beads.f64"))
    state.save()
    subprocess.run([os.environ["IO_SCENES"], "load", tmp_path], check=True)


def test_files_for_paraview_name_their_content(tmp_path):
    (fluid, bodies, _), _ = world(tmp_path / "unused.h5")
    bodies.add(plbm.Sphere((5, 5, 5), 2.5))
    file = plbm.write_vtk(tmp_path / "flow", {"u": fluid.velocity}, region=np.s_[2:5], units=plbm.Units(cell_size=2))
    for part in b'Name="u"', b'WholeExtent="2 5 0 11 0 10"', b'Spacing="2 2 2"':
        assert part in file.read_bytes()
    series = plbm.VtkSeries(tmp_path / "bodies.pvd", bodies)
    plbm.simulate(fluid, bodies, last_step=4, tasks=[(2, series.write)])
    assert series.file.read_text().count(".vtp") == 3


def test_ranks_give_what_one_process_gives(tmp_path):
    script = f"""
        import numpy as np
        from mpi4py import MPI

        def run(comm):
            fluid = make_fluid((12, 11, 10), collision="thermal_trt", kT=1e-5, comm=comm)
            wall = fluid.add_wall(plbm.Sphere((6, 5, 4), 3))
            fluid.velocity[::2, ..., 1] = 0.01
            fluid.step(20)
            return fluid, fluid.force_on(wall)

        (split, force), (whole, expected) = run(MPI.COMM_WORLD), run(None)
        assert split.velocity.local.size < whole.velocity.local.size
        assert np.array_equal(split.velocity.local, whole.velocity[split.local_bounds])
        assert np.array_equal(split.velocity[1:, ::-3], whole.velocity[1:, ::-3])
        assert np.allclose(force, expected)
        plbm.Checkpoint("{tmp_path}/state.h5", split).save()
        again = make_fluid((12, 11, 10), collision="thermal_trt")
        plbm.Checkpoint("{tmp_path}/state.h5", again).load()
        assert np.array_equal(again.populations, whole.populations)
        print("agrees")
    """
    process = start(script, os.environ.get("MPIRUN", "mpirun"), "-n", "3", OMP_NUM_THREADS="1")
    assert output_of(process).count("agrees") == 3


def test_the_module_links_neither_mpi_nor_fftw():
    maps = output_of(start("make_fluid(), make_ions(); print(open('/proc/self/maps').read())"))
    assert "polylbm/_core" in maps
    assert [name for name in ("libmpi", "libfftw", "libhdf5") if name in maps] == []
