#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/ek/boundaries/boundaries.hpp>
#include <polylbm/ek/poisson/medium.hpp>
#include <polylbm/physics/ions/electrostatics.hpp>

// The charge that a boundary carries, and the electric force on it.

namespace polylbm::detail {

/// The area of a boundary's surface in one of its cells, where that touches no other solid or wall.
template <native_real Real>
struct wetted_area {
  obstacles standing;
  field_view<const Real> room;
  patch_view cells;
  prescribed smooth_values;  ///< none on a staircase

  POLYLBM_HOST_DEVICE double operator()(patch_cell here) const {
    double faces = 0;
    vec<double> gradient{};
    for_each_face([&](int a, int /*sign*/, cell step) {
      if (smooth_values.each != nullptr) gradient[a] += jump(here.at, a, step) / 2;
      if (!standing.is_taken(next(here.at, step))) ++faces;
    });
    return smooth_values.each == nullptr ? faces : length_of(gradient);
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE double filled(cell at) const {
    if (smooth_values.each == nullptr) return 1;
    return cells.contains(at) ? smooth_values.each[cells.where.index(cells.where.image_of(at))][1] : 0;
  }

 private:
  /// On a smooth solid the area is the length of the open fraction's gradient, as far as that is this solid's
  /// doing. A twelfth from each face beside this one makes a sphere's right to 0.4 % from a radius of 6 on.
  [[nodiscard]] POLYLBM_OUT_OF_LINE POLYLBM_HOST_DEVICE double jump(cell at, int a, cell step) const {
    const auto share = [](int by) { return by == 0 ? 10.0 / 12 : 1.0 / 12; };
    double sum = 0;
    for (int side = 0; side < 9; ++side) {
      const cell near = next(at, replaced(replaced({}, (a + 1) % 3, side % 3 - 1), (a + 2) % 3, side / 3 - 1));
      const cell far = next(near, step);
      sum += share(side % 3 - 1) * share(side / 3 - 1) *
             math::min(std::abs(open(far) - open(near)), std::abs(filled(far) - filled(near)));
    }
    return sum;
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE cell next(cell at, cell step) const {
    return neighbour(standing.bits.stored(), at, step);
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE double open(cell at) const {
    return standing.closes(at, true) ? 0 : room(at);
  }
};

/// The fixed charge that one boundary puts in one of its cells.
template <native_real Real>
struct own_charge {
  prescribed value{};
  bool on_faces = false;
  double share_of_total = 0;
  wetted_area<Real> area{};

  POLYLBM_HOST_DEVICE double operator()(patch_cell here) const {
    return on_faces ? (value(here)[0] + share_of_total) * area(here) : value(here)[0] * area.filled(here.at);
  }
};

/// Collective.
template <native_real Real, backend Backend>
own_charge<Real> charge_of(const boundary_record<Backend>& solid, const boundaries<Real, Backend>& all) {
  if (!solid.role.is_charge()) return {};
  const wetted_area<Real> area{all.standing(), all.room(), solid.cells.view(),
                               solid.role.is_smooth ? solid.values.view() : prescribed{}};
  const double whole = solid.role.total == 0 ? 0 : all.ranks().combine(solid.cells.sum(area));
  return {solid.values.view(), solid.role.kind == condition_kind::surface_charge,
          whole == 0 ? 0 : solid.role.total / whole, area};
}

template <native_real Real>
struct deposit_charge {
  field_view<Real> fixed;
  own_charge<Real> charge;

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
  own_charge<Real> charge;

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
