#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/core/values.hpp>

#include <cmath>
#include <concepts>
#include <ostream>

namespace polylbm {

/// The powers of length, time, mass and charge in a physical value.
struct dimension {
  double length = 0;
  double time = 0;
  double mass = 0;
  double charge = 0;
};

/// The dimensions of the library's parameters and results. What acts on each cell counts as a density.
namespace dim {

inline constexpr dimension none{};
inline constexpr dimension length{.length = 1};
inline constexpr dimension time{.time = 1};
inline constexpr dimension mass{.mass = 1};
inline constexpr dimension rate{.time = -1};
inline constexpr dimension velocity{.length = 1, .time = -1};
inline constexpr dimension density{.length = -3, .mass = 1};
inline constexpr dimension momentum_density{.length = -2, .time = -1, .mass = 1};
inline constexpr dimension viscosity{.length = 2, .time = -1};  ///< kinematic, as the option is
inline constexpr dimension dynamic_viscosity{.length = -1, .time = -1, .mass = 1};
inline constexpr dimension force{.length = 1, .time = -2, .mass = 1};
inline constexpr dimension force_density{.length = -2, .time = -2, .mass = 1};  ///< a body force
inline constexpr dimension pressure{.length = -1, .time = -2, .mass = 1};
inline constexpr dimension energy{.length = 2, .time = -2, .mass = 1};  ///< kT
inline constexpr dimension torque = energy;
inline constexpr dimension friction{.time = -1, .mass = 1};

inline constexpr dimension diffusion = viscosity;
inline constexpr dimension number_density{.length = -3};
inline constexpr dimension flux{.length = -2, .time = -1};
inline constexpr dimension charge{.charge = 1};
inline constexpr dimension surface_charge{.length = -2, .charge = 1};
inline constexpr dimension charge_density{.length = -3, .charge = 1};
inline constexpr dimension current{.time = -1, .charge = 1};
inline constexpr dimension potential{.length = 2, .time = -2, .mass = 1, .charge = -1};
inline constexpr dimension electric_field{.length = 1, .time = -2, .mass = 1, .charge = -1};
inline constexpr dimension permittivity{.length = -3, .time = 2, .mass = -1, .charge = 2};

/// For a reaction whose orders add up to `order`.
constexpr dimension reaction_rate(double order) { return {.length = 3 * (order - 1), .time = -1}; }

}  // namespace dim

/// Constants in SI units.
namespace si {

inline constexpr double elementary_charge = 1.602176634e-19;
inline constexpr double boltzmann = 1.380649e-23;
inline constexpr double avogadro = 6.02214076e23;
inline constexpr double vacuum_permittivity = 8.8541878188e-12;

}  // namespace si

namespace detail {

/// A `dimension`, or a quantity that states its own as `powers`.
template <class T>
concept dimensioned = std::same_as<T, dimension> || requires {
  { T::powers } -> std::convertible_to<dimension>;
};

}  // namespace detail

/// The lattice's units, measured in the caller's. The default is lattice units.
struct units {
  double cell_size = 1;
  double time_step = 1;  ///< of the fluid
  double density = 1;    ///< what a lattice density of 1 stands for
  double charge = 1;     ///< the elementary one

  /// For a caller in metres, seconds, kilograms and coulombs.
  static constexpr units si(double cell_size, double time_step, double density) {
    return {cell_size, time_step, density, polylbm::si::elementary_charge};
  }

  friend constexpr bool operator==(const units&, const units&) = default;

  /// What a lattice value of 1 stands for. `what` is from `dim`, or a quantity such as `velocity`.
  template <detail::dimensioned What>
  [[nodiscard]] POLYLBM_OUT_OF_LINE double of([[maybe_unused]] const What& what) const {
    if constexpr (std::same_as<What, dimension>) {
      detail::require_positive("the units' cell_size", cell_size);
      detail::require_positive("the units' time_step", time_step);
      detail::require_positive("the units' density", density);
      detail::require_positive("the units' charge", charge);
      const double unit = std::pow(cell_size, what.length + 3 * what.mass) * std::pow(time_step, what.time) *
                          std::pow(density, what.mass) * std::pow(charge, what.charge);
      detail::require_positive("a unit derived from the units", unit);
      return unit;
    } else {
      return of(dimension{What::powers});
    }
  }

  /// The value is a number, a braced vector, or any Eigen vector or matrix.
  template <detail::dimensioned What, class Value = vector3>
  [[nodiscard]] auto to_lattice(const What& what, const Value& value) const {
    return scaled(value, 1 / of(what));
  }

  template <detail::dimensioned What, class Value = vector3>
  [[nodiscard]] auto from_lattice(const What& what, const Value& value) const {
    return scaled(value, of(what));
  }

  /// The number of cells in a length, which must be whole to a millionth of a cell.
  [[nodiscard]] int cells(double length) const {
    const double exact = to_lattice(dim::length, length);
    if (!(exact >= 0.5 && exact <= detail::largest_coordinate)) {
      detail::fail("the length ", length, " is ", exact, " cells of size ", cell_size,
                   "; it must be from 1 to ", detail::largest_coordinate);
    }
    if (std::abs(exact - std::round(exact)) > 1e-6) {
      detail::fail("the length ", length, " is ", exact, " cells of size ", cell_size,
                   "; it must be a whole number of them, such as ", std::round(exact) * cell_size);
    }
    return static_cast<int>(std::round(exact));
  }

  [[nodiscard]] extents cells(double x, double y) const { return {cells(x), cells(y)}; }
  [[nodiscard]] extents cells(double x, double y, double z) const { return {cells(x), cells(y), cells(z)}; }

  friend std::ostream& operator<<(std::ostream& out, const units& given) {
    return out << "cell_size " << given.cell_size << ", time_step " << given.time_step << ", density "
               << given.density << ", charge " << given.charge;
  }

 private:
  static double scaled(double value, double factor) { return value * factor; }
  static Eigen::Vector3d scaled(const vec<double>& value, double factor) {
    return detail::to_result(factor * value);
  }
  template <class Derived>
  static auto scaled(const Eigen::MatrixBase<Derived>& value, double factor) {
    return (factor * value.template cast<double>()).eval();
  }
};

}  // namespace polylbm
