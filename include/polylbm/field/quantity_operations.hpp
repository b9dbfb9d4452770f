#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/core/values.hpp>
#include <polylbm/field/accessor.hpp>
#include <polylbm/field/read.hpp>
#include <polylbm/field/write.hpp>
#include <polylbm/grid/domain.hpp>
#include <span>
#include <string_view>
#include <vector>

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

/// A solver's accessor, without the ghosts.
template <accessor A>
struct own_cells : A {
  [[nodiscard]] POLYLBM_HOST_DEVICE box stored() const { return this->cells(); }
};

template <accessor A>
own_cells<A> without_ghosts(const A& source) {
  return {source};
}

template <plain_data Q>
auto label_of_quantity(const Q& which) {
  return printed_by([&](std::ostream& out) {
    if constexpr (requires { Q::name; }) out << Q::name;
    if constexpr (requires { which.of.id; }) out << " of species " << which.of.id;
  });
}

/// Joins the tallies of the planes that each rank has, the first of which is plane `first` of `count`.
template <int Components>
std::vector<tally<Components>> joined(const team& ranks, const std::vector<tally<Components>>& own, int first,
                                      int count) {
  // A sum and its number of cells, for those that do not count and then for those that do.
  std::vector<double> sums(std::size_t{2} * count * (Components + 1));
  const auto column = [&](int plane, bool counted) {
    return &sums[(std::size_t{2} * plane + (counted ? 1 : 0)) * (Components + 1)];
  };
  for (int k = 0; k < std::ssize(own); ++k)
    *std::copy_n(own[k].sum.elements, Components, column(first + k, own[k].counted)) = own[k].cells;
  ranks.add_up(sums);
  std::vector<tally<Components>> all(count);
  for (int k = 0; k < count; ++k) {
    all[k].counted = column(k, true)[Components] > 0;
    all[k].cells = column(k, all[k].counted)[Components];
    std::copy_n(column(k, all[k].counted), Components, all[k].sum.elements);
  }
  return all;
}

/// Gives a solver every operation on each of its quantities. The solver has `backend()` and `parts_`, and
/// `reader(q)`, `local_reader(q)` and `writer(q)`, which return accessors.
///
/// The operations are those of a view, except that a box must lie inside the solver's. On several ranks they
/// are collective, unless they say otherwise. A read gives every rank the whole answer. In a write each rank
/// changes its own cells, so ranks may pass different boxes and values.
template <class Solver, class Cell>
class quantity_operations {
  template <quantity_of<Cell> Q>
  using input = values<value_of<Q, Cell>::size>;

 public:
  [[nodiscard]] extents cells() const { return bounds().size(); }
  [[nodiscard]] box bounds() const { return parts().whole(); }
  /// The cells that this rank holds. Not collective.
  [[nodiscard]] box local_bounds() const { return parts().own(); }

  /// The value at a cell: a number, an Eigen vector or an Eigen matrix.
  template <quantity_of<Cell> Q>
  [[nodiscard]] auto get(Q which, cell at) const {
    ranks().require_same("get ", label_of_quantity(which), " at ", at);
    require_inside(at, bounds());
    return total(which, only(at), false);
  }

  /// A flat array, x slowest and the component fastest.
  template <quantity_of<Cell> Q>
  [[nodiscard]] Eigen::VectorXd get(Q which, const box& region) const {
    ranks().require_same("get ", label_of_quantity(which), " in ", region);
    require_inside(region, bounds());
    const auto source = view_of(which);
    Eigen::VectorXd flat = ranks().agreed([&] { return polylbm::get(solver().backend(), source, region); });
    ranks().add_up(std::span(flat.data(), flat.size()));
    return flat;
  }

  template <quantity_of<Cell> Q>
  [[nodiscard]] Eigen::VectorXd get(Q which) const {
    return get(which, bounds());
  }

  /// A flat array over a box inside `local_bounds()`. Not collective.
  template <quantity_of<Cell> Q>
  [[nodiscard]] Eigen::VectorXd get_local(Q which, const box& region) const {
    require_inside(region, local_bounds());
    return polylbm::get(solver().backend(), without_ghosts(solver().local_reader(which)), region);
  }

  template <quantity_of<Cell> Q>
  [[nodiscard]] Eigen::VectorXd get_local(Q which) const {
    return get_local(which, local_bounds());
  }

  template <writable_quantity_of<Cell> Q>
  void set(Q which, cell at, const input<Q>& value) {
    modify(solver().backend(), target(which, at), change::set, only(at), value, ranks());
  }

  /// `source` is a flat array, or a function of the cell's centre.
  template <writable_quantity_of<Cell> Q, box_source<value_of<Q, Cell>::size> Source>
  void set(Q which, const box& region, const Source& source) {
    modify_each(solver().backend(), target(which, region), change::set, region, source, ranks());
  }

  template <writable_quantity_of<Cell> Q, box_source<value_of<Q, Cell>::size> Source>
  void set(Q which, const Source& source) {
    set(which, bounds(), source);
  }

  template <writable_quantity_of<Cell> Q>
  void add(Q which, cell at, const input<Q>& value) {
    modify(solver().backend(), target(which, at), change::add, only(at), value, ranks());
  }

  template <writable_quantity_of<Cell> Q, box_source<value_of<Q, Cell>::size> Source>
  void add(Q which, const box& region, const Source& source) {
    modify_each(solver().backend(), target(which, region), change::add, region, source, ranks());
  }

  /// Adds one value to every cell.
  template <writable_quantity_of<Cell> Q>
  void add(Q which, const input<Q>& value) {
    modify(solver().backend(), target(which, bounds()), change::add, bounds(), value, ranks());
  }

  template <writable_quantity_of<Cell> Q>
  void fill(Q which, const box& region, const input<Q>& value) {
    modify(solver().backend(), target(which, region), change::set, region, value, ranks());
  }

  template <writable_quantity_of<Cell> Q>
  void fill(Q which, const input<Q>& value) {
    fill(which, bounds(), value);
  }

  /// The sum over fluid cells. It accumulates in double and repeats bit for bit.
  template <quantity_of<Cell> Q>
  [[nodiscard]] auto sum(Q which, const box& region) const {
    ranks().require_same("sum ", label_of_quantity(which), " in ", region);
    require_inside(region, bounds());
    return total(which, region, true);
  }

  template <quantity_of<Cell> Q>
  [[nodiscard]] auto sum(Q which) const {
    return sum(which, bounds());
  }

  /// For the free functions that read a solver. It covers the rank's cells, until the solver is next changed.
  template <quantity_of<Cell> Q>
  friend auto current_view(const quantity_operations& owner, Q which) {
    return owner.view_of(which);
  }

  friend const domain& domain_of(const quantity_operations& owner) { return owner.parts(); }

 private:
  [[nodiscard]] const Solver& solver() const { return static_cast<const Solver&>(*this); }
  [[nodiscard]] Solver& solver() { return static_cast<Solver&>(*this); }
  [[nodiscard]] const domain& parts() const { return solver().parts_; }
  [[nodiscard]] const team& ranks() const { return parts().ranks(); }

  template <quantity_of<Cell> Q>
  [[nodiscard]] auto view_of(Q which) const {
    return without_ghosts(solver().reader(which));
  }

  template <quantity_of<Cell> Q>
  [[nodiscard]] auto total(Q which, const box& region, bool counted_only) const {
    const read_term<decltype(view_of(which))> term{view_of(which), counted_only};
    return to_result(parts().total(solver().backend(), region, value_of<Q, Cell>{}, term));
  }

  /// `place` is a cell or a box.
  template <writable_quantity_of<Cell> Q, plain_data Place>
  [[nodiscard]] auto target(Q which, const Place& place) {
    ranks().require_same("a write of ", label_of_quantity(which));
    ranks().agree([&] { require_inside(place, bounds()); });
    return without_ghosts(solver().writer(which));
  }
};

}  // namespace detail

/// The mean of a quantity in each plane across an axis: a row for each plane, a column for each component.
/// Walls are left out, except in a plane that has nothing else.
template <class Solver, class Cell, detail::quantity_of<Cell> Q>
auto profile(const detail::quantity_operations<Solver, Cell>& owner, Q which, axis direction) {
  const detail::domain& parts = domain_of(owner);
  parts.ranks().require_same("profile of ", detail::label_of_quantity(which), " along ",
                             static_cast<int>(direction));
  const int normal = detail::index_of(direction);
  const auto own =
      detail::tally_planes(static_cast<const Solver&>(owner).backend(), current_view(owner, which), normal);
  return detail::means_of(
      detail::joined(parts.ranks(), own, parts.own().lower[normal], parts.whole().size()[normal]));
}

}  // namespace polylbm
