#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/ek/boundaries/boundaries.hpp>
#include <polylbm/ek/poisson/medium.hpp>
#include <polylbm/physics/ions/electrostatics.hpp>

// The charge that a boundary carries, and the electric force on it.

namespace polylbm::detail {

struct wetted_faces {
  obstacles standing;

  POLYLBM_HOST_DEVICE double operator()(patch_cell here) const {
    double count = 0;
    for_each_face([&](int /*axis*/, int /*sign*/, cell step) {
      if (standing(neighbour(standing.bits.stored(), here.at, step)) == 0) ++count;
    });
    return count;
  }
};

/// The fixed charge that one boundary puts in one of its cells.
struct own_charge {
  prescribed value{};
  bool on_faces = false;
  double share_of_total = 0;
  wetted_faces faces{};

  POLYLBM_HOST_DEVICE double operator()(patch_cell here) const {
    return on_faces ? (value(here)[0] + share_of_total) * faces(here) : value(here)[0];
  }
};

/// Collective.
template <native_real Real, backend Backend>
own_charge charge_of(const boundary_record<Backend>& solid, const boundaries<Real, Backend>& all) {
  if (!solid.role.is_charge()) return {};
  const wetted_faces faces{all.standing()};
  const double count = solid.role.total == 0 ? 0 : all.ranks().combine(solid.cells.sum(faces));
  return {solid.values.view(), solid.role.kind == condition_kind::surface_charge,
          count == 0 ? 0 : solid.role.total / count, faces};
}

template <native_real Real>
struct deposit_charge {
  field_view<Real> fixed;
  own_charge charge;

  POLYLBM_HOST_DEVICE void operator()(patch_cell here) const {
    fixed(here.at) += static_cast<Real>(charge(here));
  }
};

/// The force on a cell of a boundary, and then its charge.
///
/// Beside qE there is the jump of Maxwell's stress at each face where ε jumps. An
/// electrode has 1/ε = 0 and no tangential field, and its charge is the displacement that leaves it.
template <native_real Real>
struct electric_load {
  field_in_medium<Real> electric;
  patch_view cells;
  own_charge charge;

  POLYLBM_HOST_DEVICE vec<double, 4> operator()(patch_cell here) const {
    const cell at = here.at;
    const vec<double> field = electric.field(at);
    double carried = charge(here);
    vec<double> force = carried * field;
    for_each_face([&](int a, int sign, cell step) {
      const cell there = neighbour(electric.cells, at, step);
      const double jump = electric.elastance(there) - electric.elastance(at);
      if (jump == 0) return;
      const double normal = electric.displacement(at, step);
      if (electric.is_electrode(at)) carried += normal;
      const bool conducts = electric.is_electrode(at) || electric.is_electrode(there);
      vec<double> along = conducts ? vec<double>{} : 0.5 * (field + electric.field(there));
      along[a] = 0;
      force[a] +=
          share(at, there) * sign *
          maxwell_pressure(normal, jump, along, electric.permittivity(there) - electric.permittivity(at));
    });
    return {force[0], force[1], force[2], carried};
  }

 private:
  /// A face inside the boundary is met from both sides, and an electrode's face is the electrode's alone.
  [[nodiscard]] POLYLBM_HOST_DEVICE double share(cell at, cell there) const {
    if (electric.is_electrode(at) || electric.is_electrode(there)) return electric.is_electrode(at) ? 1 : 0;
    return cells.contains(there) ? 0.5 : 1;
  }
};

}  // namespace polylbm::detail
