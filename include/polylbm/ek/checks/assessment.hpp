#pragma once

#include <polylbm/core/errors.hpp>
#include <polylbm/core/units.hpp>
#include <polylbm/ek/checks/limits.hpp>
#include <polylbm/ek/options.hpp>
#include <polylbm/ek/species/list.hpp>
#include <polylbm/physics/ions/flux_schemes.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

namespace polylbm {

/// A problem in the caller's units. The fluid's density is that of the `units`.
struct physical_setup {
  double viscosity = 0;  ///< kinematic
  double speed = 0;      ///< the highest that is expected
  double kT = 0;
  bool thermal = false;  ///< whether the fluid fluctuates
  double permittivity = 0;
  vector3 external_field{};
  std::vector<species_options> species{};  ///< each at the highest density that is expected
};

struct assessment {
  double mach_number = 0;
  double relaxation_time = 0;  ///< in steps
  double debye_length = 0;     ///< in cells; infinite without ions
  /// What is past a limit, each with its remedy.
  std::vector<std::string> unsafe{};
  /// In the caller's units, for this cell size. It keeps all limits that a shorter step can.
  double largest_time_step = 0;

  [[nodiscard]] bool safe() const { return unsafe.empty(); }

  friend std::ostream& operator<<(std::ostream& out, const assessment& found) {
    out << "Mach number " << found.mach_number << ", relaxation time " << found.relaxation_time << " steps";
    if (std::isfinite(found.debye_length)) out << ", Debye length " << found.debye_length << " cells";
    out << "; the time step can be up to " << found.largest_time_step << '\n';
    for (const std::string& each : found.unsafe) out << "unsafe: " << each << '\n';
    return out;
  }
};

namespace detail {

template <on_demand = void>
physical_setup in_lattice_units(const units& scale, physical_setup given) {
  given.viscosity /= scale.of(dim::viscosity);
  given.speed /= scale.of(dim::velocity);
  given.kT /= scale.of(dim::energy);
  given.permittivity /= scale.of(dim::permittivity);
  given.external_field = scale.to_lattice(dim::electric_field, given.external_field);
  for (species_options& each : given.species) {
    each.diffusion /= scale.of(dim::diffusion);
    each.density /= scale.of(dim::number_density);
  }
  return given;
}

template <on_demand = void>
void require_setup(const physical_setup& given) {
  require_positive("the set-up's viscosity", given.viscosity);
  require_non_negative("the set-up's speed", given.speed);
  require_non_negative("the set-up's kT", given.kT);
  require_non_negative("the set-up's permittivity", given.permittivity);
  require_finite("the set-up's external_field", given.external_field);
  for (const species_options& each : given.species) {
    require_non_negative(text("the diffusion constant of ", label_of(each)), each.diffusion);
    require_non_negative(text("the density of ", label_of(each)), each.density);
    require_finite(text("the valency of ", label_of(each)), each.valency);
    if (each.valency == 0) continue;
    require_given<double>("kT", given.kT, text("since ", label_of(each), " is charged"));
    require_given<double>("permittivity", given.permittivity, text("since ", label_of(each), " is charged"));
  }
}

inline double mach_number(double speed) { return speed * std::numbers::sqrt3; }
inline double relaxation_time(double viscosity) { return 3 * viscosity + 0.5; }

/// One species' part of 1/λ².
inline double screening_by(const species_options& ion, const physical_setup& given) {
  return ion.valency == 0 ? 0 : ion.valency * ion.valency * ion.density / (given.permittivity * given.kT);
}

inline std::string complaint_above(double most, double value, std::string_view name, std::string_view remedy) {
  return value <= most * (1 + 1e-12)
             ? ""
             : text(name, " is ", text_to(4, value), "; it must be at most ", text_to(4, most), ". ", remedy);
}

/// One text for each limit that a long time step breaks, empty where it holds.
template <link_stencil Links, flux_scheme_for<double> Scheme>
std::vector<std::string> upper_limits(const physical_setup& lattice) {
  constexpr std::string_view shorter = "Use a shorter time step";
  std::vector<std::string> found{
      complaint_above(mach_number(0.1), mach_number(lattice.speed), "the Mach number", shorter),
      complaint_above(relaxation_time(1), relaxation_time(lattice.viscosity), "the relaxation time", shorter),
      complaint_above(1e-3, lattice.thermal ? lattice.kT : 0, "kT over a cell's mass", shorter)};
  double fastest_ion = 0;
  double relaxation = 0;
  double pressure = 0;
  const link_law<Links, double, Scheme> law{{}, lattice.external_field};
  for (const species_options& each : lattice.species) {
    found.push_back(diffusion_beyond_limit(limits_of<Links>, label_of(each), each.diffusion));
    found.push_back(each.valency == 0
                        ? ""
                        : field_beyond_limit(law, label_of(each), mobility_of<double>(each, lattice.kT)));
    if (each.valency != 0) fastest_ion = std::max(fastest_ion, each.diffusion);
    relaxation += each.diffusion * screening_by(each, lattice);
    if (each.friction && each.advection) pressure += each.density * lattice.kT;
  }
  found.push_back(complaint_above(std::max(limits_of<Links>.fastest_screening(fastest_ion), 0.0), relaxation,
                                  "D over the Debye length squared", shorter));
  found.push_back(complaint_above(bearable_pressure(1, lattice.viscosity), pressure,
                                  "n·kT over the fluid's density", shorter));
  return found;
}

/// By bisection. A limit that fails even with a tiny step is not one on the step.
template <link_stencil Links, flux_scheme_for<double> Scheme>
double largest_time_step(units scale, const physical_setup& given) {
  const auto limits_at = [&](double time_step) {
    scale.time_step = time_step;
    return upper_limits<Links, Scheme>(in_lattice_units(scale, given));
  };
  double too_long = 2 * scale.cell_size * scale.cell_size / given.viscosity;
  double safe = 1e-15 * too_long;
  const std::vector<std::string> anyway = limits_at(safe);
  for (int round = 0; round < 40; ++round) {
    const double middle = std::sqrt(safe) * std::sqrt(too_long);
    const bool holds =
        std::ranges::equal(limits_at(middle), anyway, {}, &std::string::empty, &std::string::empty);
    (holds ? safe : too_long) = middle;
  }
  return safe;
}

}  // namespace detail

/// Judges a set-up before anything is built, for the links and the scheme that its electrolyte would have.
template <link_stencil Links = d3q27, flux_scheme_for<double> Scheme = central>
assessment assess(const units& scale, const physical_setup& given) {
  constexpr double least_viscosity = 0.01;
  constexpr double least_debye_length = 2;
  detail::require_setup(given);
  const physical_setup lattice = detail::in_lattice_units(scale, given);
  double screening = 0;
  for (const species_options& each : lattice.species) screening += detail::screening_by(each, lattice);

  assessment found{
      .mach_number = detail::mach_number(lattice.speed),
      .relaxation_time = detail::relaxation_time(lattice.viscosity),
      .debye_length = screening > 0 ? 1 / std::sqrt(screening) : std::numeric_limits<double>::infinity(),
      .unsafe = detail::upper_limits<Links, Scheme>(lattice),
      .largest_time_step = detail::largest_time_step<Links, Scheme>(scale, given)};
  std::erase(found.unsafe, "");
  if (lattice.viscosity < least_viscosity) {
    found.unsafe.push_back(detail::text("the relaxation time is ", found.relaxation_time,
                                        "; it must be at least ", detail::relaxation_time(least_viscosity),
                                        ". Use a longer time step or smaller cells"));
  }
  if (found.debye_length < least_debye_length) {
    found.unsafe.push_back(detail::text("the Debye length is ", found.debye_length,
                                        " cells; it must be at least ", least_debye_length,
                                        ". Use smaller cells"));
  }
  return found;
}

}  // namespace polylbm
