#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/field/accessor.hpp>
#include <polylbm/field/quantity.hpp>
#include <polylbm/field/read.hpp>
#include <polylbm/field/solver_access.hpp>
#include <polylbm/field/solver_handle.hpp>
#include <polylbm/field/write.hpp>

#include <concepts>

namespace polylbm {

namespace detail {

/// Gives a solver every operation on each of its quantities. `Binding` is as in `quantity_kernels`.
///
/// The operations are those of a view, except that a box must lie inside the solver's. On several ranks they
/// are collective, unless they say otherwise. A read gives every rank the whole answer. In a write each rank
/// changes its own cells, so ranks may pass different boxes and values.
template <solver Handle, std::default_initializable Binding>
class quantity_operations : public Handle {
  using site = typename core_t<Handle>::site;

  template <quantity_of<site> Q>
  using input = values<value_of<Q, site>::size>;

  template <quantity_of<site> Q>
  using kernels_for = quantity_kernels<core_t<Handle>, Binding, Q>;

  template <quantity_of<site> Q>
  using result = typename kernels_for<Q>::view::value_type;

 public:
  using Handle::Handle;

  [[nodiscard]] auto backend() const { return counted_in(this->core().backend(), nullptr); }

  /// The value at a cell: a number, an Eigen vector or an Eigen matrix.
  template <quantity_of<site> Q>
  [[nodiscard]] auto get(Q which, cell at) const {
    result<Q> value{};
    read_cell(this->core().parts(), label_of_quantity(which), at, kernels(which), value.elements);
    return to_result(value);
  }

  /// A flat array, x slowest and the component fastest.
  template <quantity_of<site> Q>
  [[nodiscard]] Eigen::VectorXd get(Q which, const box& region) const {
    return read_box(this->core().parts(), label_of_quantity(which), region,
                    [&] { return kernels(which).source({}); });
  }

  template <quantity_of<site> Q>
  [[nodiscard]] Eigen::VectorXd get(Q which) const {
    return get(which, this->bounds());
  }

  /// A flat array over a box inside `local_bounds()`. The call is not collective.
  template <quantity_of<site> Q>
  [[nodiscard]] Eigen::VectorXd get_local(Q which, const box& region) const {
    return read_own_box(this->core().parts(), region, [&] { return kernels(which).source({.local = true}); });
  }

  template <quantity_of<site> Q>
  [[nodiscard]] Eigen::VectorXd get_local(Q which) const {
    return get_local(which, this->local_bounds());
  }

  template <writable_quantity_of<site> Q>
  void set(Q which, cell at, const input<Q>& value) {
    writer(which, at).one_value(change::set, only(at), value);
  }

  /// `source` is a flat array, or a function of the cell's centre.
  template <writable_quantity_of<site> Q, box_source<value_of<Q, site>::size> Source>
  void set(Q which, const box& region, const Source& source) {
    writer(which, region).values(change::set, region, source);
  }

  template <writable_quantity_of<site> Q, box_source<value_of<Q, site>::size> Source>
  void set(Q which, const Source& source) {
    set(which, this->bounds(), source);
  }

  template <writable_quantity_of<site> Q>
  void add(Q which, cell at, const input<Q>& value) {
    writer(which, at).one_value(change::add, only(at), value);
  }

  template <writable_quantity_of<site> Q, box_source<value_of<Q, site>::size> Source>
  void add(Q which, const box& region, const Source& source) {
    writer(which, region).values(change::add, region, source);
  }

  /// Adds one value to every cell.
  template <writable_quantity_of<site> Q>
  void add(Q which, const input<Q>& value) {
    writer(which, this->bounds()).one_value(change::add, this->bounds(), value);
  }

  template <writable_quantity_of<site> Q>
  void fill(Q which, const box& region, const input<Q>& value) {
    writer(which, region).one_value(change::set, region, value);
  }

  template <writable_quantity_of<site> Q>
  void fill(Q which, const input<Q>& value) {
    fill(which, this->bounds(), value);
  }

  /// The sum over fluid cells. It accumulates in double and repeats bit for bit.
  template <quantity_of<site> Q>
  [[nodiscard]] auto sum(Q which, const box& region) const {
    result<Q> total{};
    sum_box(this->core().parts(), label_of_quantity(which), region, kernels(which), total.elements);
    return to_result(total);
  }

  template <quantity_of<site> Q>
  [[nodiscard]] auto sum(Q which) const {
    return sum(which, this->bounds());
  }

  // These two serve the free functions that read a solver.

  template <quantity_of<site> Q>
  friend auto kernels_of(const quantity_operations& owner, Q which) {
    return owner.kernels(which);
  }

  template <quantity_of<site> Q>
  friend auto accessor_in(const quantity_operations& owner, Q which) {
    return owner.core().accessor(Binding::bind(owner.core(), which));
  }

 private:
  template <quantity_of<site> Q>
  [[nodiscard]] kernels_for<Q> kernels(Q which) const {
    return {this->core(), which};
  }

  /// `place` is a cell or a box.
  template <writable_quantity_of<site> Q, plain_data Place>
  [[nodiscard]] auto writer(Q which, const Place& place) {
    begin_write(this->core().parts(), label_of_quantity(which), place);
    return kernels(which).writer();
  }
};

}  // namespace detail

/// The mean of a quantity in each plane across an axis: a row for each plane, a column for each component.
/// Walls are left out, except in a plane that has nothing else.
template <detail::solver Handle, std::default_initializable Binding,
          detail::quantity_of<typename detail::core_t<Handle>::site> Q>
auto profile(const detail::quantity_operations<Handle, Binding>& owner, Q which, axis direction) {
  const auto kernels = kernels_of(owner, which);
  constexpr int components = decltype(kernels)::components;
  return Eigen::Matrix<double, Eigen::Dynamic, components>(detail::profile_of(
      core_of(owner).parts(), detail::label_of_quantity(which), components, direction, kernels));
}

}  // namespace polylbm
