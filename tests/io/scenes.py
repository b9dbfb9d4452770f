"""Runs the program io_scenes, and reads what it writes as users do."""

import os
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOXML import vtkXMLImageDataReader, vtkXMLPImageDataReader, vtkXMLPolyDataReader

ODD_NAME = 'l\'été "<&>"'


class SceneTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def command(self, scene, ranks=1):
        words = [os.environ["IO_SCENES"], scene, self.folder]
        return words if ranks == 1 else [*shlex.split(os.environ["MPIRUN"]), "-n", str(ranks), *words, "ranks"]

    def play(self, scene, ranks=1, status=0):
        done = subprocess.run(self.command(scene, ranks), stdin=subprocess.DEVNULL, capture_output=True, text=True)
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stderr

    def expected(self, name, cells=(7, 8, 5)):
        return np.fromfile(self.folder / f"{name}.f64").reshape(*cells, -1)

    def image(self, name):
        readers = {".vti": vtkXMLImageDataReader, ".pvti": vtkXMLPImageDataReader, ".vtp": vtkXMLPolyDataReader}
        reader = readers[Path(name).suffix]()
        complaints = []
        for event in ("ErrorEvent", "WarningEvent"):
            reader.AddObserver(event, lambda *report: complaints.append(report))
        reader.SetFileName(str(self.folder / name))
        reader.Update()
        self.assertEqual(complaints, [])
        return reader.GetOutput()

    def frames(self):
        """The series' times, once VTK has read each of its files."""
        listed = ElementTree.parse(self.folder / f"{ODD_NAME}.pvd").findall("Collection/DataSet")
        for each in listed:
            self.assertEqual(cell_values(self.image(each.get("file")), "velocity").shape, (24, 16, 12, 3))
        return [float(each.get("timestep")) for each in listed]


def cell_values(image, name):
    """Indexed by x, y, z and the component."""
    sides = [points - 1 for points in image.GetDimensions()]
    return vtk_to_numpy(image.GetCellData().GetArray(name)).reshape(*sides[::-1], -1).transpose(2, 1, 0, 3)
