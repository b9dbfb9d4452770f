"""Each example checks its own result, and the manual's scripts run."""

import os
import re
import subprocess
import sys

import pytest
from support import ROOT


def run(folder, *arguments):
    environment = os.environ | {"MPLBACKEND": "agg"}
    command = [sys.executable, "-W", "error::UserWarning", *arguments]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("script", sorted((ROOT / "examples/python").glob("*.py")), ids=lambda path: path.stem)
def test_an_example_passes_and_draws(script, tmp_path):
    run(tmp_path, script)
    assert (tmp_path / f"{script.stem}.png").exists()


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_a_pages_snippets_run_in_their_order(page, tmp_path):
    snippets = re.findall(r"^```python\n(.*?)^```$", (ROOT / page).read_text(encoding="utf-8"), re.M | re.S)
    assert snippets
    run(tmp_path, "-c", "\n".join(snippets))
