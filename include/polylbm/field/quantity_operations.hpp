#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/core/values.hpp>
#include <polylbm/field/accessor.hpp>
#include <polylbm/field/read.hpp>
#include <polylbm/field/write.hpp>

#include <concepts>
#include <type_traits>

namespace polylbm {
namespace detail {

POLYLBM_HOST_DEVICE constexpr vec<double, 1> as_vec(double value) { return {value}; }

template <vec_like V>
  requires std::same_as<typename V::value_type, double>
POLYLBM_HOST_DEVICE constexpr V as_vec(const V& value) {
  return value;
}

template <class Q, class Cell>
using value_of = decltype(as_vec(std::declval<const Q&>().read(std::declval<const Cell&>())));

}  // namespace detail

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

namespace detail {

/// Gives a solver every operation on each of its quantities. The solver has `backend()` and `bounds()`, and
/// `reader(q)` and `writer(q)`, which return accessors.
///
/// The operations are those of a view, except that a box must lie inside the solver's.
template <class Solver, class Cell>
class quantity_operations {
  template <quantity_of<Cell> Q>
  using input = values<value_of<Q, Cell>::size>;

 public:
  /// The value at a cell: a number, an Eigen vector or an Eigen matrix.
  template <quantity_of<Cell> Q>
  [[nodiscard]] auto get(Q which, cell at) const {
    return polylbm::get(solver().backend(), solver().reader(which), at);
  }

  /// A flat array, x slowest and the component fastest.
  template <quantity_of<Cell> Q>
  [[nodiscard]] Eigen::VectorXd get(Q which, const box& region) const {
    return polylbm::get(solver().backend(), solver().reader(which), own(region));
  }

  template <quantity_of<Cell> Q>
  [[nodiscard]] Eigen::VectorXd get(Q which) const {
    return get(which, solver().bounds());
  }

  template <writable_quantity_of<Cell> Q>
  void set(Q which, cell at, const input<Q>& value) {
    polylbm::set(solver().backend(), solver().writer(which), at, value);
  }

  /// `source` is a flat array, or a function of the cell's centre.
  template <writable_quantity_of<Cell> Q, box_source<value_of<Q, Cell>::size> Source>
  void set(Q which, const box& region, const Source& source) {
    polylbm::set(solver().backend(), solver().writer(which), own(region), source);
  }

  template <writable_quantity_of<Cell> Q, box_source<value_of<Q, Cell>::size> Source>
  void set(Q which, const Source& source) {
    set(which, solver().bounds(), source);
  }

  template <writable_quantity_of<Cell> Q>
  void add(Q which, cell at, const input<Q>& value) {
    polylbm::add(solver().backend(), solver().writer(which), at, value);
  }

  template <writable_quantity_of<Cell> Q, box_source<value_of<Q, Cell>::size> Source>
  void add(Q which, const box& region, const Source& source) {
    polylbm::add(solver().backend(), solver().writer(which), own(region), source);
  }

  /// Adds one value to every cell.
  template <writable_quantity_of<Cell> Q>
  void add(Q which, const input<Q>& value) {
    polylbm::add(solver().backend(), solver().writer(which), value);
  }

  template <writable_quantity_of<Cell> Q>
  void fill(Q which, const box& region, const input<Q>& value) {
    polylbm::fill(solver().backend(), solver().writer(which), own(region), value);
  }

  template <writable_quantity_of<Cell> Q>
  void fill(Q which, const input<Q>& value) {
    fill(which, solver().bounds(), value);
  }

  /// The sum over fluid cells. It accumulates in double and repeats bit for bit.
  template <quantity_of<Cell> Q>
  [[nodiscard]] auto sum(Q which, const box& region) const {
    return polylbm::sum(solver().backend(), solver().reader(which), own(region));
  }

  template <quantity_of<Cell> Q>
  [[nodiscard]] auto sum(Q which) const {
    return sum(which, solver().bounds());
  }

  /// For the free functions that read a solver. It holds until the solver is next changed.
  template <quantity_of<Cell> Q>
  friend auto current_view(const quantity_operations& owner, Q which) {
    return owner.view_of(which);
  }

 private:
  template <quantity_of<Cell> Q>
  [[nodiscard]] auto view_of(Q which) const {
    return solver().reader(which);
  }

  [[nodiscard]] const Solver& solver() const { return static_cast<const Solver&>(*this); }
  [[nodiscard]] Solver& solver() { return static_cast<Solver&>(*this); }

  [[nodiscard]] box own(const box& region) const {
    require_inside(region, solver().bounds());
    return region;
  }
};

}  // namespace detail

/// The mean of a quantity in each plane across an axis: a row for each plane, a column for each component.
/// Walls are left out, except in a plane that has nothing else.
template <class Solver, class Cell, quantity_of<Cell> Q>
auto profile(const detail::quantity_operations<Solver, Cell>& owner, Q which, axis direction) {
  return profile(static_cast<const Solver&>(owner).backend(), current_view(owner, which), direction);
}

}  // namespace polylbm
