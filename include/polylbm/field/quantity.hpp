#pragma once

#include <polylbm/core/config.hpp>
#include <polylbm/core/plain_data.hpp>
#include <polylbm/core/text.hpp>
#include <polylbm/core/vec.hpp>

#include <concepts>
#include <ostream>
#include <string_view>
#include <type_traits>
#include <utility>

namespace polylbm::detail {

POLYLBM_HOST_DEVICE constexpr vec<double, 1> as_vec(double value) { return {value}; }

template <int Lanes>
vec<pack<double, Lanes>, 1> as_vec(pack<double, Lanes> value) {
  return {value};
}

template <vec_like V>
  requires std::same_as<scalar_of<typename V::value_type>, double>
POLYLBM_HOST_DEVICE constexpr V as_vec(const V& value) {
  return value;
}

template <class Q, class Cell>
using value_of = decltype(as_vec(std::declval<const Q&>().read(std::declval<const Cell&>())));

/// A small tag that says what a value means at one cell of a solver: `read(cell)` returns a `double`, a
/// `vec<double, N>` or a `tensor<double>`.
template <class Q, class Cell>
concept quantity_of = std::is_trivially_copyable_v<Q> && requires { typename detail::value_of<Q, Cell>; };

/// It also has `write(cell, value)`, where a single number comes as a `vec<double, 1>`.
template <class Q, class Cell>
concept writable_quantity_of =
    quantity_of<Q, Cell> &&
    requires(const Q& which, const Cell& site, const vec<double, detail::value_of<Q, Cell>::size>& value) {
      which.write(site, value);
    };

template <plain_data Q>
constexpr std::string_view name_of_quantity() {
  if constexpr (requires { Q::name; }) return Q::name;
  return "value";
}

template <plain_data Q>
auto label_of_quantity(const Q& which) {
  return printed_by([&](std::ostream& out) {
    if constexpr (requires { Q::name; }) out << Q::name;
    if constexpr (requires { which.of.id; }) out << " of species " << which.of.id;
  });
}

}  // namespace polylbm::detail
