"""VTK and h5py read the library's files, and the library refuses what h5py has made of them."""

import shutil

import h5py
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from scenes import ODD_NAME, SceneTest, cell_values
from vtkmodules.util.numpy_support import vtk_to_numpy

SPECIES = 'SO₄ "²/⁻"'
ARRAYS = {
    "velocity": "velocity",
    ODD_NAME: "pressure_tensor",
    f"density_{SPECIES}": "density",
    "potential": "potential",
    "is_wall": "is_wall",
}


def checksum(values):
    """As docs/checkpoint-format.md defines it."""
    values = np.ascontiguousarray(values)
    bits = values.ravel().view("u1" if values.dtype.kind == "S" else f"<u{values.itemsize}").astype(np.uint64)
    return np.sum((2 * np.arange(bits.size, dtype=np.uint64) + 1) * (bits ^ (bits >> np.uint64(32))))


class Readers(SceneTest):
    def check_images(self, extension):
        whole = self.image(ODD_NAME + extension)
        part = self.image("part" + extension)
        self.assertEqual(whole.GetBounds(), (0, 7, 0, 8, 0, 5))
        self.assertEqual(part.GetBounds(), (2, 12, 6, 16, 4, 8))
        units = {"velocity": 8, "pressure_tensor": 3 * 64, "density": 1 / 8, "potential": 24 * 64 / 5, "is_wall": 1}
        for name, quantity in ARRAYS.items():
            assert_allclose(cell_values(whole, name), self.expected(quantity), rtol=1e-7)
            assert_allclose(cell_values(part, name), units[quantity] * self.expected(quantity)[1:6, 3:, 2:4], rtol=1e-7)
        self.assertEqual(cell_values(whole, "is_solid")[6, 7, 4], 1)
        self.assertEqual(part.GetFieldData().GetArray("TimeValue").GetValue(0), 0.75)

    def check_checkpoint(self):
        with h5py.File(self.folder / "state.h5") as file:
            self.assertEqual(dict(file.attrs), {"format": b"polylbm checkpoint", "version": 2})
            fluid, ions = file["fluid"], file["electrolyte"]
            whole = fluid["deviations"][:] + fluid["reference_density"][()] * fluid["weights"][:]
            assert_allclose(whole * (1 - self.expected("is_wall")), self.expected("populations"), rtol=1e-7)
            self.assertEqual((fluid["steps"][()], fluid["seed"][()]), (3, 0xFEDCBA9876543210))
            self.assertEqual(list(fluid["walls/handle"]), [2, 3])
            self.assertEqual(ions["species/2/name"].asstr()[()], SPECIES)
            amount = ions["species/2/density"][:].astype(float) + ions["species/2/remainder"][:]
            assert_allclose(amount, self.expected("density")[..., 0], rtol=1e-7)
            assert_allclose(ions["potential"], self.expected("potential")[..., 0], rtol=1e-7)
            assert_array_equal(file["arrays/beads"], self.expected("beads", [11]))
            names = []
            file["checksums"].visititems(lambda name, each: names.append(name) if "shape" in dir(each) else None)
            self.assertGreater(len(names), 50)
            for name in names:
                self.assertEqual(checksum(file[name][()]), file["checksums"][name][()], name)

    def test_one_rank(self):
        self.play("files")
        self.check_images(".vti")
        self.check_checkpoint()

    def test_several_ranks(self):
        for ranks in (3, 4):
            self.play("files", ranks)
            self.check_images(".pvti")
            self.check_checkpoint()

    def test_bodies(self):
        for ranks in (1, 2):
            self.play("bodies", ranks)
            self.assertEqual(self.image("none.vtp").GetNumberOfPoints(), 0)
            points = self.image("bodies.vtp")
            self.assertEqual(points.GetNumberOfVerts(), 2)
            assert_allclose(vtk_to_numpy(points.GetPoints().GetData()), [[26, 8, 10], [8, 18, 6]])
            expected = {
                "id": [1, 2],
                "radius": [5, 2 * 16 ** (1 / 3)],
                "radii": [[5, 5, 5], [8, 4, 4]],
                "orientation": [[1, 0, 0, 0], [0.5**0.5, 0, 0, 0.5**0.5]],
                "heading": [[1, 0, 0], [0, 1, 0]],
                "velocity": [[0.08, 0.16, 0], [0, 0, 0]],
                "angular_velocity": [[0, 0, 0], [0, 0, 0.04]],
            }
            for name, values in expected.items():
                assert_allclose(vtk_to_numpy(points.GetPointData().GetArray(name)), values, atol=1e-15)

    def test_series_on_several_ranks(self):
        self.play("job", 2)
        assert_allclose(self.frames(), np.arange(11) * 0.4)

    def test_changed_checkpoints(self):
        self.play("files")
        state, good = self.folder / "state.h5", self.folder / "good.h5"
        shutil.copy(state, good)

        def load_after(change, status=1):
            shutil.copy(good, state)
            with h5py.File(state, "r+") as file:
                change(file)
            return self.play("load", status=status)

        def replaced(name, values=None, **storage):
            def change(file):
                del file[name]
                file.create_dataset(name, data=values, **storage)
                if values is not None:
                    file["checksums"][name][()] = checksum(values)

            return change

        load_after(lambda file: file.create_dataset("notes", data="my own"), status=0)
        load_after(replaced("fluid/viscosity", np.float64(0.3)), status=0)
        self.assertIn("format version 3", load_after(lambda file: file.attrs.modify("version", 3)))
        self.assertIn("no checkpoint of polylbm's", load_after(lambda file: file.attrs.pop("format")))
        self.assertIn("viscosity is -1", load_after(replaced("fluid/viscosity", np.float64(-1))))
        self.assertIn("checksum", load_after(lambda file: file["fluid/kT"].write_direct(np.array(0.5))))
        self.assertIn("h5repack", load_after(replaced("arrays/beads", np.ones((11, 3)), compression="gzip")))
        self.assertIn("'arrays/beads'", load_after(replaced("arrays/beads", shape=(10**15, 3), dtype="f8")))
