#include "arrays.hpp"

#include <polylbm/io/vtk.hpp>
#include <polylbm/io/vtk_bodies.hpp>
#include <polylbm/io/vtk_series.hpp>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace polylbm::python {
namespace {

using std::filesystem::path;
using fields = std::vector<output_field>;

void bind_vtk(nb::module_& module) {
  nb::class_<vtk_options>(module, "VtkOptions")
      .def(
          "__init__",
          [](vtk_options* made, const std::optional<corners>& region, const units& scale) {
            new (made) vtk_options{region ? std::optional(box_of(*region)) : std::nullopt, scale};
          },
          nb::arg("region").none(), nb::arg("units"));
  module.def("write_fields", [](const path& file, const fields& all, const vtk_options& options) {
    return write_vtk(file, all, options);
  });
  module.def("write_bodies", [](const path& file, const suspension& bodies, const vtk_options& options) {
    return write_vtk(file, bodies, options);
  });
  nb::class_<vtk_series>(module, "VtkSeries")
      .def(nb::init<const path&, const fields&, const vtk_options&>())
      .def(nb::init<const path&, const suspension&, const vtk_options&>())
      .def("write", [](vtk_series& own) { own.write(); });
}

void bind_checkpoints(nb::module_& module) {
  using host_array = nb::ndarray<nb::ro, nb::ndim<2>, nb::c_contig, nb::device::cpu>;
  nb::class_<kept_rows>(module, "KeptRows")
      .def(nb::init<>())
      .def("assign",
           [](kept_rows& own, const host_array& rows) {
             const auto* const first = static_cast<const std::byte*>(rows.data());
             own = {{type_of(rows.dtype()), static_cast<int>(rows.shape(1))}, {first, first + rows.nbytes()}};
           })
      .def("content", [](const kept_rows& own) { return nb::bytes(own.data(), own.bytes.size()); });

  using file = checkpoint_file;
  nb::class_<file>(module, "Checkpoint")
      .def_static("open",
                  [](loaded_part maker, const path& name) { return maker.as<checkpoint_part>().open(name); })
      .def("keep", nb::overload_cast<any_fluid&>(&file::keep))
      .def("keep", nb::overload_cast<any_electrolyte&>(&file::keep))
      .def("keep", nb::overload_cast<const suspension&>(&file::keep))
      .def("keep_average", nb::overload_cast<const std::string&, time_average&>(&file::keep))
      .def("keep_rows", nb::overload_cast<const std::string&, kept_rows&, bool>(&file::keep))
      .def("save", &file::save)
      .def("load", &file::load)
      .def("exists", &file::exists)
      .def("is_current", &file::is_current)
      .def("require_writable", &file::require_writable);
}

}  // namespace

void bind_files(nb::module_& module) {
  bind_vtk(module);
  bind_checkpoints(module);
}

}  // namespace polylbm::python
