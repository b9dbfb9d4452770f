#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/ek/boundaries/conditions.hpp>
#include <polylbm/ek/species/reactions.hpp>
#include <polylbm/field/solver_handle.hpp>
#include <polylbm/geometry/shape_ref.hpp>

#include <concepts>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <vector>

namespace polylbm::detail {

/// What `electrolyte` and `any_electrolyte` offer, apart from their quantities.
template <class Core>
class basic_electrolyte : public solver_handle<Core> {
 public:
  using solver_handle<Core>::solver_handle;

  /// Steps alone, in the flow that `solvent_velocity` holds. The first step after a change checks the scheme's
  /// limits. On one GPU later ones only queue their work, unless the solver is iterative.
  void step(std::int64_t count = 1) { this->core().step(count); }

  /// Throws `std::runtime_error`, with the species, the first such cell and the likely cause, if a density is
  /// not finite or, without noise, is clearly negative.
  void check() const { this->core().check(); }

  [[nodiscard]] double kT() const { return this->core().options().kT; }
  [[nodiscard]] Eigen::Vector3d external_field() const {
    return to_result(this->core().options().external_field);
  }
  void set_external_field(const vector3& value) { this->core().set_external_field(value); }

  /// How many iterations the last solution took, if the solver iterates.
  [[nodiscard]] int poisson_iterations() const { return this->core().poisson_iterations(); }

  species add_species(const species_options& given) { return this->core().add_species(given); }
  [[nodiscard]] species_options options_of(species which) const { return this->core().options_of(which); }

  /// The species in the order of adding.
  [[nodiscard]] std::vector<species> all_species() const {
    std::vector<species> all;
    for (int id = 1; id <= this->core().count_species(); ++id) all.push_back({id});
    return all;
  }

  /// Cells that it closes to a species lose what they held of it. No other cell changes.
  template <shape Shape>
  boundary add_boundary(const Shape& solid, const boundary_condition& condition) {
    return this->core().add_boundary(shape_ref(solid), condition);
  }

  /// Gives the boundary another condition, such as a new voltage.
  void set_boundary(boundary handle, const boundary_condition& condition) {
    this->core().set_boundary(handle, condition);
  }

  /// Cells that it opens are empty.
  void remove_boundary(boundary handle) { this->core().remove_boundary(handle); }

  /// The electric force on the boundary's charges, and on its faces where the permittivity jumps.
  [[nodiscard]] Eigen::Vector3d force_on(boundary handle) const {
    const vec<double, 4> load = this->core().load_on(handle);
    return {load[0], load[1], load[2]};
  }

  /// What the ions press on the boundary with. With `force_on` and the fluid's drag, that is the whole force.
  [[nodiscard]] Eigen::Vector3d osmotic_force_on(boundary handle) const {
    return to_result(this->core().osmotic_force_on(handle));
  }

  /// The boundary's fixed charge, or what is induced on it if it is an electrode.
  [[nodiscard]] double charge_on(boundary handle) const { return this->core().load_on(handle)[3]; }

  void add_reaction(const reaction& given) { this->core().add_reaction(given, std::nullopt); }

  /// The reaction acts in the shape's cells only.
  template <shape Shape>
  void add_reaction(const reaction& given, const Shape& where) {
    this->core().add_reaction(given, shape_ref(where));
  }

  /// The charge that the next step moves up the axis through the plane at a coordinate, which is the lower face
  /// of the cells with that coordinate.
  [[nodiscard]] double current(axis normal, int coordinate) const {
    return this->core().current(normal, coordinate);
  }
};

template <class T>
concept ion_solver = solver<T> && std::derived_from<std::remove_const_t<T>, basic_electrolyte<core_t<T>>>;

}  // namespace polylbm::detail
