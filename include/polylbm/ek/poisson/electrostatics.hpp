#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/ek/boundaries/boundaries.hpp>
#include <polylbm/ek/boundaries/charged_solids.hpp>
#include <polylbm/ek/boundaries/edges.hpp>
#include <polylbm/ek/poisson/medium.hpp>
#include <polylbm/ek/poisson/policy.hpp>
#include <polylbm/ek/species/list.hpp>
#include <polylbm/ek/species/weighted_sum.hpp>
#include <polylbm/grid/ghost_exchange.hpp>

#include <any>
#include <cstddef>
#include <memory>
#include <utility>

namespace polylbm::detail {

/// The charges, the medium and the potential of an electrolyte. It holds no field until one is needed, and
/// solves only when something has changed.
template <native_real Real, backend Backend>
class electrostatics {
  using plane = planar_array<Real, 1, Backend>;

 public:
  /// `constants` are those of the Poisson policy.
  electrostatics(Backend backend, const domain& parts, double permittivity, const vec<double>& external_field,
                 const poisson_model<Real, Backend>& model, std::any constants)
      : backend_(backend),
        parts_(parts),
        numbers_(backend, parts.part()),
        permittivity_(permittivity),
        external_field_(external_field),
        model_(&model),
        constants_(std::move(constants)) {}

  void set_external_field(const vec<double>& value) {
    external_field_ = value;
    medium_changed();
  }

  /// From now on there are sources, so there is something to solve.
  POLYLBM_OUT_OF_LINE void switch_on() {
    if (solver_ || !model_->solves) return;
    charge_ = made();
    allocate(potential_);
    charges_changed();
    solver_ = parts_.ranks().agreed([&] { return model_->solver(constants_, backend_, parts_, problem()); });
    if (shear_) solver_->set_shear(shear_);
    medium_changed();
  }

  void set_shear(const sheared_box& shear) {
    if (solver_) solver_->set_shear(shear);
    shear_ = shear;
    medium_changed();
  }

  void charges_changed() { summed_ = solved_ = false; }
  void medium_changed() { wired_ = solved_ = false; }

  void allocate_potential() { allocate(potential_); }

  void allocate_permittivity() {
    if (!varying_) varying_ = filled(static_cast<Real>(permittivity_));
  }

  [[nodiscard]] Real* point_charges() {
    allocate(points_);
    return points_.plane();
  }

  /// The plane for the charge of free bodies, or null if they have none.
  Real* body_charges(bool are_charged) {
    if (are_charged) allocate(bodies_);
    if (!are_charged) bodies_ = {};
    return bodies_.plane();
  }

  /// The solids must have been marked.
  void lay_out(const boundaries<Real, Backend>& all) {
    fixed_ = {};
    voltage_ = {};
    stranded_ = {};
    for (const auto& [id, each] : all) {
      if (each.role.is_charge()) {
        allocate(fixed_);
        const own_charge<Real> charge = charge_of(each, all);
        if (each.role.total != 0 && charge.share_of_total == 0) stranded_ = {id};
        each.cells.for_each(deposit_charge<Real>{fixed_.view(), charge});
      } else if (each.role.kind == condition_kind::electrode) {
        if (!voltage_) voltage_ = filled(vacant<Real>);
        each.cells.for_each(paint<Real, 1>{voltage_.view(), each.values.view()});
      }
    }
    charges_changed();
    medium_changed();
  }

  /// A boundary whose total charge found no face in the last layout, or none.
  [[nodiscard]] boundary stranded_charge() const { return stranded_; }

  POLYLBM_OUT_OF_LINE void sum_charges(const species_list<Real, Backend>& ions) {
    if (summed_) return;
    if (!charge_) charge_ = {backend_, numbers_.part()};  // a rank may ask for this by itself
    weighted_sum<Real, Backend> sum(backend_, numbers_, charge_.plane());
    for (const auto& each : ions) sum.add(each.density.plane(), each.options.valency);
    sum.add(fixed_.plane(), 1);
    sum.add(points_.plane(), 1);
    sum.add(bodies_.plane(), 1);
    sum.finish();
    summed_ = true;
  }

  [[nodiscard]] bool is_solved() const { return solved_ || !solver_; }

  /// It leaves the potential's ghosts as they were.
  POLYLBM_OUT_OF_LINE void solve(const species_list<Real, Backend>& ions,
                                 ghost_exchange<Real, Backend>& ghosts) {
    if (is_solved()) return;
    wire(ghosts);
    sum_charges(ions);
    solver_->solve(problem());
    solved_ = true;
  }

  /// Trusts a potential that comes from a checkpoint.
  void take_as_solved(ghost_exchange<Real, Backend>& ghosts) {
    if (solver_) wire(ghosts);
    solved_ = true;
  }

  /// Where no permittivity was needed, any will do.
  [[nodiscard]] field_in_medium<Real> field(const window_view<Real>& shear = {}) const {
    return {{numbers_.stored(), permittivity_ > 0 ? permittivity_ : 1, varying_.view(), voltage_.view(),
             external_field_},
            potential_.view(),
            shear};
  }

  [[nodiscard]] bool solves() const { return static_cast<bool>(solver_); }
  /// Whether boundaries, points or bodies bring charge, and no electrode fixes the potential.
  [[nodiscard]] bool has_floating_charges() const {
    return solver_ && !voltage_ && (fixed_ || points_ || bodies_);
  }
  [[nodiscard]] const field_view<Real>& charge() const { return charge_.view(); }
  [[nodiscard]] const field_view<Real>& potential() const { return potential_.view(); }
  [[nodiscard]] const field_view<Real>& varying_permittivity() const { return varying_.view(); }
  [[nodiscard]] const field_view<Real>& fixed_charges() const { return fixed_.view(); }
  [[nodiscard]] const field_view<Real>& placed_charges() const { return points_.view(); }
  [[nodiscard]] const field_view<Real>& charges_of_bodies() const { return bodies_.view(); }
  [[nodiscard]] field_view<double> iterate() const {
    return solver_ ? solver_->iterate() : field_view<double>{};
  }
  [[nodiscard]] int iterations() const { return solver_ ? solver_->iterations() : 0; }
  [[nodiscard]] std::size_t uncounted_bytes() const { return solver_ ? solver_->uncounted_bytes() : 0; }

 private:
  POLYLBM_OUT_OF_LINE void wire(ghost_exchange<Real, Backend>& ghosts) {
    if (wired_) return;
    ghosts.fill({varying_.plane()});
    solver_->set_medium(field());
    wired_ = true;
  }

  [[nodiscard]] POLYLBM_OUT_OF_LINE plane made() const {
    return parts_.ranks().agreed([&] { return plane(backend_, numbers_.part()); });
  }

  POLYLBM_OUT_OF_LINE void allocate(plane& values) const {
    if (!values) values = made();
  }

  [[nodiscard]] POLYLBM_OUT_OF_LINE plane filled(Real value) const {
    plane values = made();
    for_each_cell(backend_, numbers_.stored(), fill_cell<Real>{values.view(), value});
    return values;
  }

  [[nodiscard]] poisson_problem<Real> problem() const {
    return {charge_.view(), potential_.view(), permittivity_};
  }

  Backend backend_;
  domain parts_;
  grid numbers_;
  double permittivity_;
  vec<double> external_field_;
  const poisson_model<Real, Backend>* model_;
  std::any constants_;
  plane charge_;
  plane potential_;
  plane varying_;
  plane voltage_;
  plane fixed_;
  plane points_;
  plane bodies_;
  sheared_box shear_;
  std::unique_ptr<potential_solver<Real>> solver_;
  boundary stranded_;
  bool summed_ = false;
  bool wired_ = false;
  bool solved_ = false;
};

}  // namespace polylbm::detail
