#pragma once

#include <polylbm/core/errors.hpp>

namespace polylbm {

/// The lattice's units, measured in the caller's. The default is lattice units.
struct units {
  double cell_size = 1;
  double time_step = 1;  ///< of the fluid
  double density = 1;    ///< what a lattice density of 1 stands for
};

namespace detail {

/// The powers of length, time and mass.
struct dimension {
  int length = 0;
  int time = 0;
  int mass = 0;
};

/// The lattice's unit of a dimension, in the caller's units.
inline double unit_of(const units& given, dimension powers) {
  require_positive("the units' cell_size", given.cell_size);
  require_positive("the units' time_step", given.time_step);
  require_positive("the units' density", given.density);
  const double unit = std::pow(given.cell_size, powers.length + 3 * powers.mass) *
                      std::pow(given.time_step, powers.time) * std::pow(given.density, powers.mass);
  require_positive("a unit derived from the units", unit);
  return unit;
}

}  // namespace detail
}  // namespace polylbm
