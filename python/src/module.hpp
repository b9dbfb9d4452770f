#pragma once

// The module `polylbm._core`. It converts arguments and passes calls on; the package beside it is the
// interface.

#include <part.hpp>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <array>
#include <concepts>
#include <functional>
#include <span>
#include <variant>

namespace polylbm::python {

namespace nb = nanobind;

using triple = std::array<double, 3>;
using indices = std::array<int, 3>;
using corners = std::pair<indices, indices>;

inline cell cell_of(const indices& at) { return {at[0], at[1], at[2]}; }
inline extents extents_of(const indices& size) { return {size[0], size[1], size[2]}; }
inline box box_of(const corners& given) { return {cell_of(given.first), cell_of(given.second)}; }

inline corners corners_of(const box& region) {
  return {{region.lower.x, region.lower.y, region.lower.z}, {region.upper.x, region.upper.y, region.upper.z}};
}

template <class Vector>
  requires requires(const Vector& vector) { vector[0]; }
triple triple_of(const Vector& vector) {
  return {vector[0], vector[1], vector[2]};
}

/// A value, or a function of x, y and z.
template <std::copyable Value>
using varying = std::variant<Value, std::function<Value(double, double, double)>>;

template <int Size, std::copyable Value>
detail::spatial<Size> spatial_of(const varying<Value>& given) {
  if (const Value* const uniform = std::get_if<Value>(&given)) return *uniform;
  return [function = std::get<1>(given)](const Eigen::Vector3d& at) {
    return values<Size>(function(at.x(), at.y(), at.z()));
  };
}

/// An interface of a loaded library, which is never unloaded.
struct loaded_part {
  const part* found;

  template <std::derived_from<part> Part>
  [[nodiscard]] const Part& as() const {
    return dynamic_cast<const Part&>(*found);
  }
};

/// Refuses all but reals of 32 or 64 bits, and integers.
detail::number_type type_of(nb::dlpack::dtype given);

void bind_units(nb::module_& module);
void bind_shapes(nb::module_& module);
void bind_solvers(nb::module_& module);
void bind_points(nb::module_& module);
void bind_fields(nb::module_& module);
void bind_files(nb::module_& module);
void bind_runs(nb::module_& module);

}  // namespace polylbm::python
