#pragma once

#include <polylbm/runtime/any_solver.hpp>
#include <polylbm/runtime/any_value.hpp>

#include <algorithm>
#include <concepts>
#include <ostream>
#include <span>
#include <type_traits>
#include <variant>

namespace polylbm {

namespace detail {

template <class Function>
concept any_function_of_position =
    !requires { typename Function::Scalar; } &&  // Eigen's vectors are callable too
    std::is_invocable_r_v<any_value, const Function&, const Eigen::Vector3d&>;

template <plain_data... Quantities>
auto label_of_quantity(const std::variant<Quantities...>& which) {
  return printed_by(
      [&](std::ostream& out) { std::visit([&](const auto& tag) { out << label_of_quantity(tag); }, which); });
}

/// What `quantity_kernels` is to a solver with known policies.
template <class Interface>
struct any_kernels {
  const Interface& core;
  typename Interface::quantity which;

  void operator()(const box& region, bool counted_only, double* sum) const {
    core.total(which, region, counted_only, sum);
  }
  void operator()(const box& face, int along, std::span<double> host) const {
    core.lines(which, face, along, host);
  }
  [[nodiscard]] cell_source source(const source_form& form) const { return core.source(which, form); }
};

/// The operations of `quantity_operations`, for a quantity that is chosen at run time. All results are flat
/// Eigen vectors, since their size is not known before.
template <solver Handle>
class any_quantity_operations : public Handle {
  using kernels = any_kernels<core_t<Handle>>;

 public:
  using quantity = typename core_t<Handle>::quantity;
  using writable_quantity = typename core_t<Handle>::writable_quantity;

  using Handle::Handle;

  [[nodiscard]] Eigen::VectorXd get(quantity which, cell at) const {
    Eigen::VectorXd value(this->core().components(which));
    read_cell(parts(), label_of_quantity(which), at, kernels{this->core(), which},
              std::span(value.data(), value.size()));
    return value;
  }

  [[nodiscard]] Eigen::VectorXd get(quantity which, const box& region) const {
    return read_box(parts(), label_of_quantity(which), region, [&] { return this->core().source(which, {}); });
  }

  [[nodiscard]] Eigen::VectorXd get_local(quantity which, const box& region) const {
    return read_own_box(parts(), region, [&] { return this->core().source(which, {.local = true}); });
  }

  [[nodiscard]] Eigen::VectorXd sum(quantity which, const box& region) const {
    Eigen::VectorXd total(this->core().components(which));
    sum_box(parts(), label_of_quantity(which), region, kernels{this->core(), which},
            std::span(total.data(), total.size()));
    return total;
  }

  [[nodiscard]] Eigen::VectorXd get(quantity which) const { return get(which, this->bounds()); }
  [[nodiscard]] Eigen::VectorXd get_local(quantity which) const {
    return get_local(which, this->local_bounds());
  }
  [[nodiscard]] Eigen::VectorXd sum(quantity which) const { return sum(which, this->bounds()); }

  void set(writable_quantity which, cell at, const any_value& value) {
    write_one(change::set, which, at, value);
  }
  void set(writable_quantity which, const box& region, const Eigen::VectorXd& flat) {
    write_each(change::set, which, region, flat);
  }
  void set(writable_quantity which, const Eigen::VectorXd& flat) { set(which, this->bounds(), flat); }

  template <any_function_of_position Function>
  void set(writable_quantity which, const box& region, const Function& function) {
    write_each(change::set, which, region, sampler(function));
  }

  template <any_function_of_position Function>
  void set(writable_quantity which, const Function& function) {
    set(which, this->bounds(), function);
  }

  void add(writable_quantity which, cell at, const any_value& value) {
    write_one(change::add, which, at, value);
  }
  void add(writable_quantity which, const any_value& value) {
    write_one(change::add, which, this->bounds(), value);
  }
  void add(writable_quantity which, const box& region, const Eigen::VectorXd& flat) {
    write_each(change::add, which, region, flat);
  }

  template <any_function_of_position Function>
  void add(writable_quantity which, const box& region, const Function& function) {
    write_each(change::add, which, region, sampler(function));
  }

  void fill(writable_quantity which, const box& region, const any_value& value) {
    write_one(change::set, which, region, value);
  }
  void fill(writable_quantity which, const any_value& value) { fill(which, this->bounds(), value); }

  friend kernels kernels_of(const any_quantity_operations& owner, quantity which) {
    return {owner.core(), which};
  }

 private:
  using sampler = function_ref<any_value(const Eigen::Vector3d&)>;

  [[nodiscard]] const domain& parts() const { return this->core().parts(); }

  [[nodiscard]] int components(writable_quantity which) const {
    return this->core().components(std::visit([](auto tag) { return quantity(tag); }, which));
  }

  /// `place` is a cell or a box.
  template <plain_data Place>
  POLYLBM_OUT_OF_LINE void write_one(change kind, writable_quantity which, const Place& place,
                                     const any_value& value) {
    const std::span<const double> numbers = value.numbers(components(which));
    begin_write(parts(), label_of_quantity(which), place);
    write_one_value(this->core().writer(which), parts().ranks(), kind, parts().own(), cells_at(place), numbers);
  }

  template <std::copyable Source>
  POLYLBM_OUT_OF_LINE void write_each(change kind, writable_quantity which, const box& region,
                                      const Source& source) {
    const int size = components(which);
    begin_write(parts(), label_of_quantity(which), region);
    write_values(this->core().writer(which), parts().ranks(), kind, parts().own(), region, size,
                 [&](const box& needed) {
                   if constexpr (flat_array<Source>) {
                     return box_values::of_array(region, size, source);
                   } else {
                     return box_values::sampled(needed, size, [&](cell at, double* out) {
                       std::ranges::copy(source(position_of(at)).numbers(size), out);
                     });
                   }
                 });
  }

  static box cells_at(cell at) { return only(at); }
  static box cells_at(const box& region) { return region; }
};

}  // namespace detail

template <detail::solver Handle>
Eigen::MatrixXd profile(const detail::any_quantity_operations<Handle>& owner,
                        typename detail::core_t<Handle>::quantity which, axis direction) {
  return detail::profile_of(core_of(owner).parts(), detail::label_of_quantity(which),
                            core_of(owner).components(which), direction, kernels_of(owner, which));
}

}  // namespace polylbm
