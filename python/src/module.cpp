#include "module.hpp"

#include <dlfcn.h>

#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string_view>

namespace polylbm::python {

detail::number_type type_of(nb::dlpack::dtype given) {
  using family = detail::number_type::family;
  using code = nb::dlpack::dtype_code;
  const auto kind = static_cast<code>(given.code);
  const std::size_t bytes = given.bits / 8;
  if (kind == code::Float && bytes >= 4 && bytes <= 8) return {family::real, bytes};
  if (kind == code::Int) return {family::signed_integer, bytes};
  if (kind == code::UInt || kind == code::Bool) return {family::unsigned_integer, bytes};
  detail::fail("an array holds numbers of ", int{given.bits},
               " bits that are neither integers, float32 nor float64; convert it");
}

namespace {

/// A step may warn while it has released the GIL. A filter may turn the warning into an exception.
void warn(std::string_view message) {
  const nb::gil_scoped_acquire locked;
  nb::module_::import_("polylbm._warnings").attr("warn")(message);
}

loaded_part load_part(const std::filesystem::path& file) {
  void* const library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* const entry = library == nullptr ? nullptr : dlsym(library, "polylbm_part");
  if (entry == nullptr)  // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc keeps the text for each thread
    detail::fail<std::runtime_error>("cannot load a compiled part; delete its file. ", dlerror());
  return {reinterpret_cast<part* (*)(const warning_handler&)>(entry)(warn)};
}

void bind_parts(nb::module_& module) {
  nb::class_<communicator>(module, "Communicator").def(nb::init<>());
  nb::class_<loaded_part>(module, "Part")
      .def("computes_in_double", [](loaded_part own) { return own.as<solver_part>().computes_in_double(); })
      .def("device", [](loaded_part own) { return own.as<solver_part>().device(); })
      .def(
          "wait", [](loaded_part own) { own.as<solver_part>().wait(); },
          nb::call_guard<nb::gil_scoped_release>())
      .def("mpi_version", [](loaded_part own) { return own.as<mpi_part>().library_version(); })
      .def(
          "connect",
          [](loaded_part own, int handle, std::optional<indices> split, std::optional<bool> cuda_aware) {
            communicator_options options{.cuda_aware = cuda_aware};
            if (split) options.split = extents_of(*split);
            return own.as<mpi_part>().connect(handle, options);
          },
          nb::arg("handle"), nb::arg("split").none(), nb::arg("cuda_aware").none());
  module.def("load_part", load_part);
}

}  // namespace
}  // namespace polylbm::python

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  namespace python = polylbm::python;
  nanobind::set_leak_warnings(false);  // the interpreter need not free what is alive at its exit
  polylbm::on_warning(python::warn);
  python::bind_parts(module);
  python::bind_units(module);
  python::bind_shapes(module);
  python::bind_solvers(module);
  python::bind_points(module);
  python::bind_fields(module);
  python::bind_files(module);
  python::bind_runs(module);
}
