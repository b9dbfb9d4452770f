#include "field.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <memory>
#include <numeric>
#include <span>
#include <string>
#include <vector>

namespace polylbm::python {
namespace {

using lengths = std::vector<std::int64_t>;
using host_result = nb::ndarray<nb::c_contig, nb::device::cpu>;
using host_values = nb::ndarray<const double, nb::c_contig, nb::device::cpu>;

/// Reals in the backend's memory, in C order.
struct backend_array {
  loaded_part maker;
  std::vector<std::size_t> shape;
  bool is_double;
  int device = memory().device();
  std::shared_ptr<void> data = memory().allocate(std::max<std::size_t>(size(), 1) * type().bytes);

  [[nodiscard]] const solver_part& memory() const { return maker.as<solver_part>(); }
  [[nodiscard]] std::size_t size() const {
    return std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies{});
  }
  [[nodiscard]] detail::number_type type() const {
    return is_double ? detail::type_of<double> : detail::type_of<float>;
  }

  /// An unversioned DLPack capsule, which shares the memory and keeps it alive.
  [[nodiscard]] nb::object capsule() const {
    const nb::capsule owner(new std::shared_ptr<void>(data),
                            [](void* held) noexcept { delete static_cast<std::shared_ptr<void>*>(held); });
    return nb::cast(nb::ndarray<>(data.get(), shape.size(), shape.data(), owner, nullptr,
                                  is_double ? nb::dtype<double>() : nb::dtype<float>(),
                                  device < 0 ? nb::device::cpu::value : nb::device::cuda::value,
                                  std::max(device, 0)));
  }
};

/// Where the numbers of a view lie in an array: its offset, shape and strides.
using window = std::tuple<std::int64_t, lengths, lengths>;

strided_array view_of(const borrowed_array& array, const window& place) {
  const auto& [offset, shape, strides] = place;
  const detail::number_type type = type_of(array.values.dtype());
  if (type.kind != detail::number_type::family::real && type != detail::type_of<std::uint8_t> &&
      type != detail::type_of<std::int32_t> && type != detail::type_of<std::int64_t>)
    detail::fail("an array on the GPU is of type ", type,
                 "; it must be bool, uint8, int32, int64, float32 or float64");
  auto* const first = static_cast<std::byte*>(const_cast<void*>(array.values.data()));
  strided_array view{first + offset * type.bytes, type, {1, 1, 1, 1, 1}, {}};
  for (int a = 0, used = 0; a < std::ssize(shape); ++a) {
    if (shape[a] == 1) continue;  // NumPy's `None` may add any number of these
    view.shape[used] = shape[a];
    view.strides[used++] = strides[a];
  }
  return view;
}

/// The values of this rank's cells, in the type of the array that takes them.
detail::cell_source own_source(const any_field& field, const box& region, detail::number_type type) {
  detail::require_inside(region, field.parts().own());
  return field.source({.type = type, .local = field.parts().is_split()});
}

void read_own(const any_field& field, const corners& given, const host_result& out) {
  const box region = box_of(given);
  const detail::cell_source values = own_source(field, region, type_of(out.dtype()));
  detail::for_each_slab(region, values.components, [&](const box& slab, std::size_t offset) {
    values.fill(slab, array_order::x_slowest, static_cast<std::byte*>(out.data()) + offset * values.type.bytes);
  });
}

void read_on_backend(const any_field& field, const corners& given, const backend_array& out) {
  const box region = box_of(given);
  const detail::cell_source values = own_source(field, region, out.type());
  if (!region.empty()) values.fill_on_backend(region, array_order::x_slowest, out.data.get());
}

/// Collective. It fills an array of doubles.
void read_shared(const any_field& field, const corners& given, const host_result& out) {
  const Eigen::VectorXd all =
      detail::read_box(field.parts(), field.output("").name(), box_of(given), [&] { return field.source({}); });
  std::copy_n(all.data(), all.size(), static_cast<double*>(out.data()));
}

detail::change change_of(bool adds) { return adds ? detail::change::add : detail::change::set; }

template <class Matrix>
  requires requires(const Matrix& matrix) { matrix.data(); }
std::vector<double> numbers_of(const Matrix& matrix) {
  return {matrix.data(), matrix.data() + matrix.size()};
}

void bind_backend_arrays(nb::module_& module) {
  nb::class_<backend_array>(module, "BackendArray")
      .def("__init__",
           [](backend_array* made, loaded_part maker, const std::vector<std::size_t>& shape, bool is_double) {
             new (made) backend_array{maker, shape, is_double};
           })
      .def_ro("device", &backend_array::device)
      .def("capsule", &backend_array::capsule)
      .def("mark_unchanged", [](const backend_array& own) {
        own.memory().mark_unchanged(static_cast<double*>(own.data.get()), own.size());
      });
  module.def("copy", [](loaded_part maker, const borrowed_array& to, const window& target,
                        const borrowed_array& from, const window& source) {
    maker.as<solver_part>().copy(view_of(to, target), view_of(from, source));
  });
  module.attr("unchanged") = std::bit_cast<double>(detail::unchanged_bits);
}

}  // namespace

void bind_fields(nb::module_& module) {
  bind_backend_arrays(module);
  nb::class_<output_field>(module, "OutputField")
      .def("name", &output_field::name)
      .def("dimension", [](const output_field& own) { return detail::seen_in(own).powers.value(); })
      .def("lives_in_walls", [](const output_field& own) { return detail::seen_in(own).lives_in_walls; });

  nb::class_<time_average>(module, "TimeAverage")
      .def("sample", &time_average::sample)
      .def("reset", &time_average::reset)
      .def("samples", &time_average::samples);

  nb::class_<any_field>(module, "Field")
      .def_static("averaged",
                  [](const solver_field& sampled, const time_average& average,
                     bool is_variance) -> std::unique_ptr<any_field> {
                    return std::make_unique<averaged_field>(sampled, average, is_variance);
                  })
      .def("output", &any_field::output)
      .def("read_own", read_own)
      .def("read_on_backend", read_on_backend)
      .def("read_shared", read_shared);

  using made = std::unique_ptr<solver_field>;
  nb::class_<solver_field, any_field>(module, "SolverField")
      .def_static("of",
                  [](any_fluid& fluid, std::string_view name, int /*species*/) -> made {
                    return std::make_unique<field_of<any_fluid>>(fluid, name);
                  })
      .def_static("of",
                  [](any_electrolyte& ions, std::string_view name, int id) -> made {
                    return std::make_unique<field_of<any_electrolyte>>(ions, name, species{id});
                  })
      .def("components", &solver_field::components)
      .def("is_writable", &solver_field::is_writable)
      .def("average", &solver_field::average)
      .def("interpolate", &solver_field::interpolate)
      .def("sum",
           [](const solver_field& own, const corners& region) { return numbers_of(own.sum(box_of(region))); })
      .def("profile",
           [](const solver_field& own, int along) { return numbers_of(own.profile(static_cast<axis>(along))); })
      .def("write",
           [](solver_field& own, bool adds, const corners& region, const host_values& values, bool uniform) {
             own.write(change_of(adds), box_of(region), {values.data(), values.size()}, uniform);
           })
      .def("write_from_backend",
           [](solver_field& own, bool adds, const corners& region, const backend_array& values) {
             own.write(change_of(adds), box_of(region),
                       {static_cast<const double*>(values.data.get()), values.size()}, false);
           });
}

}  // namespace polylbm::python
