#pragma once

#include <polylbm/core/errors.hpp>
#include <polylbm/core/units.hpp>
#include <polylbm/ek/basic_electrolyte.hpp>
#include <polylbm/ek/quantities/tags.hpp>
#include <polylbm/field/accessor.hpp>
#include <polylbm/field/blocks.hpp>
#include <polylbm/grid/shares.hpp>
#include <polylbm/lb/basic_fluid.hpp>
#include <polylbm/lb/quantities/line_reader.hpp>

#include <concepts>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>

namespace polylbm {

class output_field;

namespace detail {

/// What the writers know of a field. `values` and `walls` are collective.
struct observed {
  std::string name{};
  std::optional<dimension> powers{};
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

/// Fills in what follows from the quantity alone.
template <solver Solver, plain_data Q>
void describe_quantity(observed& field, [[maybe_unused]] const Solver& solver, [[maybe_unused]] Q which) {
  field.name = name_of_quantity<Q>();
  if constexpr (dimensioned<Q>) field.powers = Q::powers;
  if constexpr (ion_solver<Solver>) {
    if constexpr (std::derived_from<Q, species_quantity>) field.name += '_' + solver.options_of(which.of).name;
    field.lives_in_walls = !std::derived_from<Q, species_quantity>;
  }
}

template <solver Solver, plain_data... Quantities>
void describe_quantity(observed& field, const Solver& solver, std::variant<Quantities...> which) {
  std::visit([&](auto chosen) { describe_quantity(field, solver, chosen); }, which);
}

template <solver Solver, plain_data Q>
observed observe(const Solver& solver, Q which, const std::string& name) {
  using marker = std::conditional_t<fluid_solver<Solver>, is_wall_tag, is_solid_tag>;
  observed field{.parts = shares_of(core_of(solver).parts()),
                 .values =
                     [&solver, which](double unit) {
                       return kernels_of(solver, which).source({std::nullopt, unit});
                     },
                 .steps = [&solver] { return solver.steps(); },
                 .walls_name = std::string(marker::name),
                 .walls = [&solver] { return kernels_of(solver, marker{}).source({type_of<std::uint8_t>}); }};
  describe_quantity(field, solver, which);
  if (!name.empty()) field.name = name;
  return field;
}

inline const observed& seen_in(const output_field& field);

}  // namespace detail

/// A quantity to be written or drawn, such as `{fluid, velocity}`. It refers to its solver, and reads it each
/// time that it is written.
class output_field {
 public:
  /// By default it has the quantity's name, and after that the species': "density_Na+".
  template <detail::solver Solver, detail::plain_data Q>
  output_field(const Solver& solver, Q which, const std::string& name = {})
      : seen_(detail::observe(solver, which, name)) {}

  template <detail::solver Solver, detail::plain_data Q>
  output_field(const Solver&& solver, Q which, const std::string& name = {}) = delete;

  /// The cells of a `field_view`, or of a quantity at the kernel level, on this rank alone.
  template <backend Backend, readable_view View>
  output_field(Backend backend, const View& view, std::string name, std::optional<dimension> powers = {})
      : seen_{std::move(name), powers, {{}, view.cells(), {view.cells()}}, [backend, view](double unit) {
                constexpr auto type = detail::type_of<typename detail::accessor_t<View>::real_type>;
                return detail::reading_of<Backend, View>::source(backend, detail::accessor_of(view), type,
                                                                 unit);
              }} {}

  explicit output_field(detail::observed seen) : seen_(std::move(seen)) {}

  [[nodiscard]] const std::string& name() const { return seen_.name; }

 private:
  friend const detail::observed& detail::seen_in(const output_field& field);

  detail::observed seen_;
};

inline const detail::observed& detail::seen_in(const output_field& field) { return field.seen_; }

}  // namespace polylbm
