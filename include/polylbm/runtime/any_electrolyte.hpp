#pragma once

#include <polylbm/coupling/ions.hpp>
#include <polylbm/coupling/particles/arrays.hpp>
#include <polylbm/coupling/particles/staging.hpp>
#include <polylbm/coupling/solvent.hpp>
#include <polylbm/ek/basic_electrolyte.hpp>
#include <polylbm/ek/electrolyte.hpp>
#include <polylbm/ek/saving.hpp>
#include <polylbm/runtime/any_quantities.hpp>
#include <polylbm/runtime/any_solver.hpp>

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <variant>

namespace polylbm {

namespace detail {

using point_results = std::variant<writable_particle_scalars, writable_particle_vectors>;

/// An electrolyte's core, with its policies erased.
class solution_interface
    : public solver_interface<
          std::variant<species_density_tag, potential_tag, permittivity_tag, solvent_velocity_tag,
                       link_fluxes_tag<>, flux_vector_tag<>, charge_density_tag, electric_field_tag,
                       is_solid_tag, open_fraction_tag>,
          std::variant<species_density_tag, potential_tag, permittivity_tag, solvent_velocity_tag>> {
 public:
  [[nodiscard]] virtual const solution_options& options() const = 0;
  [[nodiscard]] virtual int poisson_iterations() const = 0;
  virtual void set_external_field(const vector3& value) = 0;

  virtual species add_species(const species_options& given) = 0;
  [[nodiscard]] virtual int count_species() const = 0;
  [[nodiscard]] virtual species_options options_of(species which) const = 0;

  virtual boundary add_boundary(const shape_ref& solid, const boundary_condition& condition) = 0;
  virtual void set_boundary(boundary handle, const boundary_condition& condition) = 0;
  virtual void remove_boundary(boundary handle) = 0;
  [[nodiscard]] virtual vec<double, 4> load_on(boundary handle) = 0;
  [[nodiscard]] virtual vec<double> osmotic_force_on(boundary handle) = 0;

  virtual void add_reaction(const reaction& given, const std::optional<shape_ref>& where) = 0;
  [[nodiscard]] virtual double current(axis normal, int coordinate) = 0;

  virtual void step_with(solvent& fluid, std::int64_t count) = 0;
  virtual void step_with(solvent& fluid, suspension_interface& bodies, std::int64_t count) = 0;
  virtual void place(const particle_vectors& positions, const particle_scalars& charges,
                     const particle_options& given) = 0;
  virtual void values_at(quantity which, const particle_vectors& positions, const point_results& results,
                         const particle_options& given) = 0;
};

inline void step_together(solvent& fluid, solution_interface& ions, std::int64_t count) {
  ions.step_with(fluid, count);
}

inline void step_together(solvent& fluid, suspension_interface& bodies, solution_interface& ions,
                          std::int64_t count) {
  ions.step_with(fluid, bodies, count);
}

inline void place_points(solution_interface& ions, const particle_vectors& positions,
                         const particle_scalars& charges, const particle_options& options) {
  ions.place(positions, charges, options);
}

/// The size of a quantity's value, for the default links.
template <plain_data Q>
inline constexpr int ion_value_size = value_of<Q, ion_cell<double>>::size;

/// The links' fluxes are left out, since their number is known only at run time.
template <class Q>
concept ion_quantity_at_points = std::derived_from<Q, ion_quantity> && ion_value_size<Q> <= 3;

template <ion_solver Ions>
class erased_solution final : public erased_solver<solution_interface, Ions> {
  using base = erased_solver<solution_interface, Ions>;
  using base::core;

 public:
  using base::base;

  [[nodiscard]] const solution_options& options() const override { return core().options(); }
  [[nodiscard]] int poisson_iterations() const override { return core().poisson_iterations(); }
  void set_external_field(const vector3& value) override { core().set_external_field(value); }

  species add_species(const species_options& given) override { return core().add_species(given); }
  [[nodiscard]] int count_species() const override { return core().count_species(); }
  [[nodiscard]] species_options options_of(species which) const override { return core().options_of(which); }

  boundary add_boundary(const shape_ref& solid, const boundary_condition& condition) override {
    return core().add_boundary(solid, condition);
  }
  void set_boundary(boundary handle, const boundary_condition& condition) override {
    core().set_boundary(handle, condition);
  }
  void remove_boundary(boundary handle) override { core().remove_boundary(handle); }
  [[nodiscard]] vec<double, 4> load_on(boundary handle) override { return core().load_on(handle); }
  [[nodiscard]] vec<double> osmotic_force_on(boundary handle) override {
    return core().osmotic_force_on(handle);
  }

  void add_reaction(const reaction& given, const std::optional<shape_ref>& where) override {
    core().add_reaction(given, where);
  }
  [[nodiscard]] double current(axis normal, int coordinate) override {
    return core().current(normal, coordinate);
  }

  void step_with(solvent& fluid, std::int64_t count) override { step_together(fluid, core(), count); }
  void step_with(solvent& fluid, suspension_interface& bodies, std::int64_t count) override {
    step_together(fluid, bodies, core(), count);
  }

  void place(const particle_vectors& positions, const particle_scalars& charges,
             const particle_options& given) override {
    place_points(core(), positions, charges, given);
  }

  void values_at(solution_interface::quantity which, const particle_vectors& positions,
                 const point_results& results, const particle_options& given) override {
    std::visit(
        [&]<plain_data Q>([[maybe_unused]] Q tag) {
          if constexpr (ion_quantity_at_points<Q>)
            interpolate(this->typed(), tag, positions,
                        std::get<particle_array<double, ion_value_size<Q>>>(results), given);
        },
        which);
  }
};

/// Takes an electrolyte as its base, so that all Poisson policies share one wrapper.
template <ion_solver Handle, std::default_initializable Binding>
std::unique_ptr<solution_interface> erase_solution(quantity_operations<Handle, Binding>&& typed) {
  return std::make_unique<erased_solution<quantity_operations<Handle, Binding>>>(std::move(typed));
}

}  // namespace detail

/// An electrolyte of any policies. It is to `electrolyte` what `any_fluid` is to `fluid`.
class any_electrolyte
    : public detail::any_quantity_operations<detail::basic_electrolyte<detail::solution_interface>> {
 public:
  /// The members of `electrolyte_options`. `scheme` and `poisson` are each a `std::any`: the policy's
  /// constants, or empty for their defaults.
  using options = detail::solution_options;

  /// Takes the electrolyte over.
  template <class... Policies>
  any_electrolyte(electrolyte<Policies...>&& typed)
      : any_quantity_operations(detail::erase_solution(std::move(typed))) {}
};

/// It takes any quantity but the links' fluxes.
template <detail::ion_quantity_at_points Q>
void interpolate(const any_electrolyte& ions, Q which, const particle_vectors& positions,
                 const detail::particle_array<double, detail::ion_value_size<Q>>& results,
                 const particle_options& options = {}) {
  core_of(ions).values_at(which, positions, results, options);
}

}  // namespace polylbm
