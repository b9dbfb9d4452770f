import os
import subprocess
import sys
import textwrap
from pathlib import Path

import polylbm as plbm

ROOT = Path(__file__).resolve().parents[2]
BACKEND = os.environ.get("POLYLBM_TEST_BACKEND", "cpu")


def make_fluid(cells=(6, 5, 4), viscosity=0.2, **options):
    return plbm.Fluid(cells, viscosity, backend=BACKEND, **options)


def make_ions(cells=(6, 5, 4), **options):
    return plbm.Electrolyte(cells, backend=BACKEND, **options)


def start(script, *launcher, **variables):
    """Runs a script in a new interpreter, with the names of this module."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(Path(__file__).parent), *sys.path])} | variables
    command = [*launcher, sys.executable, "-B", "-c", f"from support import *\n{textwrap.dedent(script)}"]
    return subprocess.Popen(command, env=environment, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def output_of(process):
    output = process.communicate(timeout=900)[0]
    assert process.returncode == 0, output
    return output
