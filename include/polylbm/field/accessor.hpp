#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/strided.hpp>
#include <polylbm/core/values.hpp>
#include <polylbm/core/vec.hpp>
#include <polylbm/field/field_view.hpp>

#include <concepts>
#include <string_view>
#include <type_traits>
#include <utility>

namespace polylbm {
namespace detail {

/// What the operations need of a quantity: its value at one cell, in double. `counts` says whether a cell
/// enters sums and means, and `cells()` is `stored()` without the ghosts.
template <class A>
concept accessor = vec_like<typename A::value_type> && requires(const A& source) {
  { source.cells() } -> std::convertible_to<box>;
  { source.stored() } -> std::convertible_to<box>;
  { source.read(cell{}) } -> std::same_as<typename A::value_type>;
  { source.counts(cell{}) } -> std::same_as<bool>;
};

template <accessor A>
using numbers_of = vec<double, A::value_type::size>;

/// `accepts` refuses a value that `requirement()` rules out; values must also fit the accessor's `real_type`.
template <class A>
concept writable_accessor = accessor<A> && std::floating_point<typename A::real_type> &&
                            requires(const A& target, numbers_of<A> value) {
                              target.write(cell{}, value);
                              { target.accepts(cell{}, value) } -> std::same_as<bool>;
                              { target.name() } -> std::convertible_to<std::string_view>;
                              { target.requirement() } -> std::convertible_to<std::string_view>;
                            };

template <class T>
concept real_element = std::floating_point<std::remove_const_t<T>>;

template <real_element T, int Components>
struct view_accessor : field_view<T, Components> {
  using value_type = vec<double, Components>;
  using real_type = std::remove_const_t<T>;

  static constexpr std::string_view name() { return "value"; }
  static constexpr std::string_view requirement() { return "be finite"; }

  [[nodiscard]] POLYLBM_HOST_DEVICE value_type read(cell at) const {
    return load_vec<double, Components>(*this, at);
  }
  [[nodiscard]] POLYLBM_HOST_DEVICE bool counts(cell /*at*/) const { return true; }
  [[nodiscard]] POLYLBM_HOST_DEVICE bool accepts(cell /*at*/, const value_type& /*value*/) const {
    return true;
  }
  POLYLBM_HOST_DEVICE void write(cell at, const value_type& value) const
    requires(!std::is_const_v<T>)
  {
    store_vec(*this, at, value);
  }
};

template <real_element T, int Components>
view_accessor<T, Components> accessor_of(const field_view<T, Components>& view) {
  return {view};
}

template <accessor A>
A accessor_of(const A& source) {
  return source;
}

template <class View>
using accessor_t = decltype(accessor_of(std::declval<const View&>()));

}  // namespace detail

/// A `field_view`, or a quantity of the kernel level's `lattice`.
template <class View>
concept readable_view = detail::accessor<detail::accessor_t<View>>;

template <class View>
concept writable_view = detail::writable_accessor<detail::accessor_t<View>>;

namespace detail {

template <readable_view View>
inline constexpr int components_of = accessor_t<View>::value_type::size;

template <class Array>
concept flat_array = requires(const Array& array) {
  requires number<std::remove_cvref_t<decltype(*array.data())>>;
  { array.size() } -> std::integral;
};

/// Values for a box: a flat array (a `std::vector`, a `std::span`, an Eigen vector), or a function of position.
template <class Source, int Components>
concept box_source = flat_array<Source> || function_of_position<Source, Components>;

}  // namespace detail
}  // namespace polylbm
