#pragma once

// Where the explicit step of the ions stays stable.

#include <polylbm/core/box.hpp>
#include <polylbm/stencil/links.hpp>

#include <algorithm>

namespace polylbm::detail {

/// The limits that a set of links puts on the step, by von Neumann's analysis.
struct link_limits {
  int links = 0;
  double most_diffusion = 0;  ///< a cell keeps a positive share of its particles up to D = 1/(2 Σ a_k)
  /// The fastest decay of a wave under diffusion alone, for each unit of D: 4 Σ a_k over the links along which
  /// the wave changes sign.
  double fastest_decay = 0;
  vec<double, 13> weights{};  ///< a_k

  /// Charge relaxes at the rate Dκ² = Σ D z² n/(ε kT). The shortest waves also diffuse away, and the two rates
  /// together must stay below 2.
  [[nodiscard]] double fastest_screening(double diffusion) const {
    return std::min(1.0, 2 - diffusion * fastest_decay);
  }
};

template <link_stencil Links>
inline constexpr link_limits limits_of = [] {
  constexpr link_tables<Links> table;
  link_limits found{links<Links>};
  double weights = 0;
  for (const double weight : table.weight) weights += weight;
  std::copy_n(table.weight, links<Links>, found.weights.elements);
  found.most_diffusion = 0.5 / weights;
  for (const cell wave : {cell{1, 0, 0}, cell{1, 1, 0}, cell{1, 1, 1}}) {
    double rate = 0;
    for (int k = 0; k < links<Links>; ++k) {
      const cell step = table.step[k];
      if ((wave.x * step.x + wave.y * step.y + wave.z * step.z) % 2 != 0) rate += 4 * table.weight[k];
    }
    found.fastest_decay = std::max(found.fastest_decay, rate);
  }
  return found;
}();

/// The osmotic pressure n·kT reaches the fluid a step late. That undoes the damping of sound if the viscosity
/// is low, and makes short waves overshoot if it is high. The constants are just below what `trt` was found to
/// bear.
inline double bearable_pressure(double density, double viscosity) {
  return density * std::min({0.5, 3.7 * viscosity, 1 / (2.7 * viscosity + 0.6)});
}

}  // namespace polylbm::detail
