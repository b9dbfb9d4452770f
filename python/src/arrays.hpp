#pragma once

#include "module.hpp"

#include <concepts>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace polylbm::python {

/// An array of NumPy's or from DLPack, on any device and with any strides. It is borrowed as it is.
struct borrowed_array {
  nb::ndarray<nb::ro> values;
  bool is_writable;
};

inline nb::tuple shape_of(const nb::ndarray<nb::ro>& array) {
  nb::list lengths;
  for (std::size_t a = 0; a < array.ndim(); ++a) lengths.append(array.shape(a));
  return nb::tuple(lengths);
}

/// A row for each particle. `Array` is one of the library's, such as `particle_vectors`.
template <std::default_initializable Array>
Array particles_in(std::string_view name, const borrowed_array& given) {
  constexpr int size = Array::components;
  constexpr bool is_written = !std::constructible_from<Array, const typename Array::value_type*, std::size_t>;
  const nb::ndarray<nb::ro>& array = given.values;
  if (size == 1 ? array.ndim() != 1 : array.ndim() != 2 || array.shape(1) != size) {
    detail::fail("the ", name, " have the shape ", nb::repr(shape_of(array)).c_str(), "; it must be ",
                 size == 1 ? "(particles,)" : "(particles, 3)");
  }
  if (is_written && !given.is_writable)
    detail::fail("the ", name, " are read-only; pass an array that can be written");
  const auto as = [&]<detail::number T>(T /*number*/) {
    return Array(static_cast<T*>(const_cast<void*>(array.data())), array.shape(0), array.stride(0) * sizeof(T),
                 size == 1 ? sizeof(T) : array.stride(1) * sizeof(T));
  };
  const detail::number_type type = type_of(array.dtype());
  if constexpr (std::floating_point<typename Array::value_type>) {
    if (type == detail::type_of<float>) return as(float{});
    if (type == detail::type_of<double>) return as(double{});
    detail::fail("the ", name, " are of type ", type, "; they must be float32 or float64");
  } else {
    if (type == detail::type_of<std::int32_t>) return as(std::int32_t{});
    if (type == detail::type_of<std::int64_t>) return as(std::int64_t{});
    detail::fail("the ", name, " are of type ", type, "; they must be int32 or int64");
  }
}

/// Each rank has particles of its own, so all must learn of one's mistake.
template <std::default_initializable Array, detail::solver Solver>
Array agreed_particles(const Solver& solver, std::string_view name, const borrowed_array& given) {
  return core_of(solver).parts().ranks().agreed([&] { return particles_in<Array>(name, given); });
}

}  // namespace polylbm::python
