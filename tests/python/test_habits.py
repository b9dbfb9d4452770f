"""The package behaves as Python's users expect."""

import copy
import gc
import inspect
import pydoc
import signal
import threading
import weakref

import numpy as np
import polylbm as plbm
import pytest
from support import make_fluid, make_ions, output_of, start


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"viscosity": -1}, "viscosity is -1"),
        ({"cells": (4, 0, 4)}, "cells"),
        ({"cells": (4.5, 4)}, "whole numbers"),
        ({"body_force": 1e-5}, "two or three numbers"),
        ({"kT": 1e-4}, "thermal_trt"),
        ({"seed": -1}, "seed is -1"),
        ({"collision": "srt"}, "bgk, trt, mrt"),
        ({"collision": plbm.Policy("trt", magick=1)}, "it has magic"),
        ({"collision": plbm.Policy("trt", magic=-1)}, "magic"),
    ],
)
def test_bad_options_raise_value_errors(options, message):
    with pytest.raises(ValueError, match=message):
        make_fluid(**options)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("fluid.force_on(body)", "the wall is Body"),
        ("fluid.remove_wall(body)", "the wall is Body"),
        ("fluid.remove_opening(wall)", "the opening is Wall"),
        ("bodies.remove(wall)", "the body is Wall"),
        ("ions.remove_boundary(wall)", "the boundary is Wall"),
        ("fluid.add_opening(floor, (0.01, 0, 0))", "Inflow or FixedPressure or Outflow"),
        ("fluid.set_shear(0.01)", "SteadyShear"),
        ("ions.add_boundary(floor, plbm.FixedDensity('dye', 1))", "the species is 'dye'"),
        ("ions.add_boundary(wall, plbm.NoFlux())", "the shape is Wall"),
        ("plbm.TimeAverage(fluid.velocity[...])", "Quantity"),
        ("fluid.add_wall([floor, floor])", "join them with"),
        ("fluid.add_wall(plbm.SampledDistance(fluid.is_wall[...]))", "VoxelMask"),
        ("ions.current('x', 5.5)", "coordinate is 5.5"),
        ("plbm.simulate(fluid, bodies, last_step=5, until=plbm.SteadyState(np.eye(3).copy, every=1))", "one number"),
        ("plbm.step(fluid, bodies, 2.5)", "whole number"),
        ("plbm.simulate(fluid, bodies, last_step=5, tasks=(1, print))", "list of pairs"),
        ("plbm.simulate(fluid, bodies, last_step=5, checkpoint='run.h5')", "Checkpoint"),
    ],
)
def test_an_argument_of_the_wrong_kind_is_named(call, message):
    fluid, ions, floor = make_fluid((12, 12, 12)), make_ions((12, 12, 12)), plbm.Plane((0, 1, 0), (0, 1, 0))
    wall, bodies = fluid.add_wall(floor), plbm.Suspension(fluid)
    body = bodies.add(plbm.Sphere((6, 6, 6), 2.5))
    with pytest.raises(ValueError, match=message):
        eval(call, globals(), dict(fluid=fluid, ions=ions, floor=floor, wall=wall, bodies=bodies, body=body))


def test_steps_may_be_counted_in_floats():
    fluid = make_fluid()
    fluid.step(1e1)
    plbm.simulate(fluid, last_step=2e1, tasks=[(np.int64(5), fluid.check)])
    assert fluid.steps == 20


def test_a_comparison_of_a_quantity_gives_a_mask():
    fluid = make_fluid()
    fluid.add_wall(plbm.Plane((0, 1, 0), (0, 1, 0)))
    fluid.density[fluid.is_wall == 0] = 1.5
    np.testing.assert_allclose(fluid.density[:, 1:], 1.5)
    np.testing.assert_array_equal(fluid.is_wall != 0, fluid.is_wall[...])


def test_what_python_would_get_wrong_in_silence_is_refused():
    floor = plbm.Plane((0, 1, 0), (0, 1, 0))
    with pytest.raises(TypeError, match="shapes combine with"):
        make_fluid().add_wall(floor or ~floor)
    with pytest.raises(TypeError, match="Checkpoint"):
        copy.copy(make_fluid())


def test_an_axis_for_a_box_and_a_list_for_an_array_get_warnings(tmp_path):
    fluid = make_fluid()
    with pytest.warns(plbm.SetupWarning, match="no axis"):
        assert fluid.density.sum(0) == fluid.density.sum(np.s_[0, :])
    with pytest.warns(plbm.SetupWarning, match="'log' is a list"):
        plbm.Checkpoint(tmp_path / "run.h5", fluid).keep_common("log", [])


def test_a_misspelt_attribute_is_an_error():
    with pytest.raises(AttributeError):
        make_fluid().viscocity = 1


def test_a_warning_points_at_the_callers_line():
    with pytest.warns(plbm.SetupWarning, match="no cell") as caught:
        make_fluid().add_wall(plbm.Sphere((0, 0, 0), 1e-6))
    assert caught[0].filename == __file__


def test_an_error_in_the_callers_function_passes_through():
    fluid = make_fluid()
    with pytest.raises(ZeroDivisionError):
        fluid.add_wall(lambda x, y, z: x < 1 / (y - 2.5))
    assert fluid.is_wall.sum() == 0


def test_objects_describe_themselves():
    fluid = make_fluid()
    fluid.step(3)
    assert repr(fluid).startswith("<Fluid (6, 5, 4) at step 3: viscosity=0.2, stencil='d3q19'")
    assert "(6, 5, 4, 3)" in repr(fluid.velocity)
    assert "cells a step" in pydoc.render_doc(plbm.Fluid)
    assert [name for name in plbm.__all__ if not inspect.getdoc(getattr(plbm, name))] == []


def test_a_long_step_is_its_short_ones():
    long, short = (make_fluid(collision="thermal_trt", kT=1e-4) for _ in range(2))
    long.step(300)
    for _ in range(300):
        short.step()
    np.testing.assert_array_equal(long.populations, short.populations)


def test_other_threads_run_during_a_step_but_cannot_use_its_solver():
    fluid, entered, tried = make_fluid(), threading.Event(), threading.Event()

    def shear(time):
        if time == 5:
            entered.set()
            tried.wait(60)
        return 0, 0

    fluid.set_shear(shear)
    stepping = threading.Thread(target=fluid.step, args=(10,))
    stepping.start()
    assert entered.wait(60)
    with pytest.raises(RuntimeError, match="another thread"):
        fluid.density[...]
    tried.set()
    stepping.join()
    assert fluid.steps == 10


@pytest.mark.parametrize("run", ["plbm.step(fluid, ions, 10**12)", "plbm.simulate(fluid, ions, last_step=10**12)"])
def test_ctrl_c_leaves_a_whole_step(run):
    """The thread that says when to interrupt can run only if the step has released the GIL."""
    process = start(f"""
        import signal, threading
        signal.signal(signal.SIGINT, signal.default_int_handler)
        fluid, ions = make_fluid(body_force=(1e-9, 0, 0)), make_ions()
        ions.add_species("dye", 0.1, friction=False)
        try:
            threading.Timer(0.3, print, ["running"], dict(flush=True)).start()
            {run}
        except KeyboardInterrupt:
            print(fluid.steps, ions.steps, fluid.velocity[0, 0, 0, 0] / 1e-9)
    """)
    assert process.stdout.readline() == "running\n"
    process.send_signal(signal.SIGINT)
    steps, of_ions, pushes = map(float, output_of(process).split())
    assert steps == of_ions == pytest.approx(pushes, rel=1e-2, abs=1)


def test_a_bar_is_shown_if_wanted(capsys):
    make_fluid().step(500)
    assert capsys.readouterr().err == ""
    make_fluid().step(500, progress=True)
    assert "500/500" in capsys.readouterr().err


def test_simulate_runs_tasks_and_stops_when_steady():
    fluid, seen = make_fluid((1, 8), 0.5, body_force=(1e-5, 0)), []
    fluid.add_wall(plbm.Plane((0, 1), (0, 1)))
    until = plbm.SteadyState(lambda: fluid.momentum_density.sum()[0], 1e-5)
    ended = plbm.simulate(fluid, last_step=10**6, until=until, tasks=[(150, lambda: seen.append(fluid.steps))])
    assert ended is plbm.Outcome.STEADY
    assert seen == list(range(0, fluid.steps + 1, 150))


def test_objects_can_be_deleted_in_any_order(tmp_path):
    output = output_of(
        start(f"""
        import gc, random
        for seed in range(30):
            fluid, ions = make_fluid((10, 10, 10)), make_ions((10, 10, 10))
            bodies, dye = plbm.Suspension(fluid), ions.add_species("dye", 0.05, friction=False)
            bodies.add(plbm.Sphere((5, 5, 5), 2))
            average = plbm.TimeAverage(dye.density)
            series = plbm.VtkSeries("{tmp_path}/series.pvd", [fluid.velocity, average.mean])
            state = plbm.Checkpoint("{tmp_path}/state.h5", fluid, bodies, ions)
            state.keep("dye", average)
            uses = [fluid.check, ions.check, bodies.position.read, dye.density.sum, average.sample, series.write,
                    state.save, average.mean.__array__, fluid.velocity.on_device[0].__dlpack__]
            del fluid, ions, bodies, dye, average, series, state
            random.Random(seed).shuffle(uses)
            while len(uses) > seed // 29 * 4:  # the last ones are left to the interpreter's exit
                uses.pop()()
                gc.collect()
        print("done")
    """)
    )
    assert output.endswith("done\n")


def test_solvers_are_freed():
    fluid, ions = make_fluid(), make_ions()
    fluid.set_shear(lambda t, own=fluid: (0, own.viscosity / 100))
    kept = [plbm.Suspension(fluid), plbm.TimeAverage(fluid.velocity), ions.add_species("dye", 0.1).density]
    watched = weakref.ref(fluid), weakref.ref(ions)
    del fluid, ions, kept
    gc.collect()
    assert [each() for each in watched] == [None, None]
