#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/vec.hpp>
#include <polylbm/field/field_view.hpp>
#include <polylbm/grid/shear_window.hpp>
#include <polylbm/physics/ions/electrostatics.hpp>

namespace polylbm::detail {

/// All that shapes the electric field, except for the charges.
template <native_real Real>
struct medium {
  box cells;  ///< with their ghosts
  double uniform_permittivity = 1;
  field_view<const Real> varying_permittivity{};
  field_view<const Real> voltage{};  ///< `vacant` outside the electrodes
  vec<double> external_field{};

  [[nodiscard]] POLYLBM_HOST_DEVICE double permittivity(cell at) const {
    return varying_permittivity ? varying_permittivity(at) : uniform_permittivity;
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE bool is_electrode(cell at) const {
    return voltage && voltage(at) != vacant<Real>;
  }

  /// 1/ε, which is 0 in a conductor.
  [[nodiscard]] POLYLBM_HOST_DEVICE double elastance(cell at) const {
    return is_electrode(at) ? 0 : 1 / permittivity(at);
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE cell_face face(cell at, cell step) const {
    const cell there = neighbour(cells, at, step);
    return face_between(elastance(at), elastance(there), dot(to_vec<double>(step), external_field));
  }
};

/// The field of a potential in a medium. An empty potential is zero.
template <native_real Real>
struct field_in_medium : medium<Real> {
  field_view<const Real> potential{};
  window_view<Real> shear{};  ///< with the potential first

  /// At a neighbour. There must be a potential.
  [[nodiscard]] POLYLBM_HOST_DEVICE double potential_at(cell at, cell step) const {
    return shear.is_beyond(at + step) ? shear.blended(at, step) : potential(neighbour(this->cells, at, step));
  }

  /// Out of the cell, through one face.
  [[nodiscard]] POLYLBM_HOST_DEVICE double displacement(cell at, cell step) const {
    const cell_face through = this->face(at, step);
    const double drop = potential ? potential(at) - potential_at(at, step) : 0;
    return through.conductance * drop + through.pull;
  }

  /// The mean of E − ∇φ at the two faces along each axis, just inside the cell. In a uniform medium that is the
  /// central difference.
  [[nodiscard]] POLYLBM_COMPILED_ONCE POLYLBM_HOST_DEVICE vec<double> field(cell at) const {
    vec<double> sum{};
    for_each_face([&](int a, int sign, cell step) { sum[a] += sign * displacement(at, step); });
    return (0.5 * this->elastance(at)) * sum;
  }
};

}  // namespace polylbm::detail
