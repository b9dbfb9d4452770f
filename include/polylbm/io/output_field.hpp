#pragma once

#include <polylbm/core/errors.hpp>
#include <polylbm/core/units.hpp>
#include <polylbm/ek/electrolyte.hpp>
#include <polylbm/field/accessor.hpp>
#include <polylbm/field/blocks.hpp>
#include <polylbm/io/block_gatherer.hpp>
#include <polylbm/lb/fluid.hpp>
#include <polylbm/lb/quantities/row_reader.hpp>

#include <concepts>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>

namespace polylbm {

class output_field;

namespace detail {

template <class T>
concept any_solver_class = any_fluid<T> || any_electrolyte<T>;

template <accessor A, number T>
struct read_scaled {
  using value = vec<T, A::value_type::size>;

  A source;
  double unit;

  POLYLBM_HOST_DEVICE value operator()(cell at) const { return scaled(source.read(at), unit); }

  template <std::invocable<cell, value> Take>
    requires readable_by_rows<A>
  void row(cell first, int length, const Take& take) const {
    read_row(source, first, length, [take, factor = unit](cell at, const typename A::value_type& found) {
      take(at, scaled(found, factor));
    });
  }

 private:
  POLYLBM_HOST_DEVICE static value scaled(const numbers_of<A>& found, double factor) {
    return convert<T>(factor * found);
  }
};

/// What the writers know of a field. `values` and `walls` are collective.
struct observed {
  std::string name;
  std::optional<dimension> powers;
  shares parts;
  std::function<cell_source(double unit)> values;
  std::function<std::uint64_t()> steps{};
  std::string walls_name{};
  std::function<cell_source()> walls{};
  bool lives_in_walls = false;

  [[nodiscard]] double unit_in(const units& scale) const {
    if (!powers && scale != units{})
      fail("the field '", name, "' has no dimension, so units cannot convert it; give its quantity `powers`");
    return scale.of(powers.value_or(dim::none));
  }
};

template <any_solver_class Solver, plain_data Q>
std::string name_of_quantity([[maybe_unused]] const Solver& solver, [[maybe_unused]] Q which) {
  using view = decltype(current_view(solver, which));
  if constexpr (std::derived_from<Q, species_quantity>)
    return text(Q::name, "_", solver.options_of(which.of).name);
  return std::string(view::name());
}

template <any_solver_class Solver, plain_data Q>
observed observe(const Solver& solver, Q which, const std::string& name) {
  using view = decltype(current_view(solver, which));
  using marker = std::conditional_t<any_fluid<Solver>, is_wall_tag, is_solid_tag>;
  std::optional<dimension> powers;
  if constexpr (dimensioned<Q>) powers = Q::powers;
  return {.name = name.empty() ? name_of_quantity(solver, which) : name,
          .powers = powers,
          .parts = shares_of(domain_of(solver)),
          .values =
              [&solver, which](double unit) {
                return source_of(solver.backend(), read_scaled<view, typename view::real_type>{
                                                       current_view(solver, which), unit});
              },
          .steps = [&solver] { return solver.steps(); },
          .walls_name = std::string(marker::name),
          .walls =
              [&solver] {
                using marks = decltype(current_view(solver, marker{}));
                return source_of(solver.backend(),
                                 read_scaled<marks, std::uint8_t>{current_view(solver, marker{}), 1});
              },
          .lives_in_walls = any_electrolyte<Solver> && !std::derived_from<Q, species_quantity>};
}

inline const observed& seen_in(const output_field& field);

}  // namespace detail

/// A quantity to be written or drawn, such as `{fluid, velocity}`. It refers to its solver, and reads it each
/// time that it is written.
class output_field {
 public:
  /// By default it has the quantity's name, and after that the species': "density_Na+".
  template <detail::any_solver_class Solver, detail::plain_data Q>
  output_field(const Solver& solver, Q which, const std::string& name = {})
      : seen_(detail::observe(solver, which, name)) {}

  template <detail::any_solver_class Solver, detail::plain_data Q>
  output_field(const Solver&& solver, Q which, const std::string& name = {}) = delete;

  /// The cells of a `field_view`, or of a quantity at the kernel level, on this rank alone.
  template <backend Backend, readable_view View>
  output_field(Backend backend, const View& view, std::string name, std::optional<dimension> powers = {})
      : seen_{std::move(name), powers, {{}, view.cells(), {view.cells()}}, [backend, view](double unit) {
                using source = detail::accessor_t<View>;
                return detail::source_of(backend, detail::read_scaled<source, typename source::real_type>{
                                                      detail::accessor_of(view), unit});
              }} {}

  [[nodiscard]] const std::string& name() const { return seen_.name; }

 private:
  friend const detail::observed& detail::seen_in(const output_field& field);

  detail::observed seen_;
};

inline const detail::observed& detail::seen_in(const output_field& field) { return field.seen_; }

}  // namespace polylbm
