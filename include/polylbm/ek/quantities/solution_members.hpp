#pragma once

#include <polylbm/ek/solution.hpp>

#include <optional>
#include <stdexcept>
#include <string_view>

// The members of an electrolyte's core that make its fields ready to be read or written.

namespace polylbm::detail {

template <native_real Real, backend Backend>
ion_fields<Real> solution<Real, Backend>::fields(needs needed, std::optional<species> of) {
  settle();
  if (needed == needs::charge) electric_.sum_charges(mixture_.list());
  if (needed == needs::potential) update();
  ion_fields<Real> found{numbers_,
                         electric_.field(rows_.view()),
                         electric_.charge(),
                         electric_.potential(),
                         electric_.varying_permittivity(),
                         velocity_.view(),
                         boundaries_.standing(),
                         room()};
  if (of) {
    found.values = mixture_.list()[*of].values();
    found.species = mixture_.view(mixture_.list()[*of], now());
  }
  return found;
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::require_readable_alone(std::string_view name, needs needed) const {
  const bool unsolved = needed == needs::potential && !(electric_.is_solved() && ghosts_filled_);
  if (parts_.is_split() && (unsolved || (!laid_out_ && boundaries_.used()))) {
    fail<std::logic_error>("this rank cannot bring ", name,
                           " up to date by itself; call synchronize() on all ranks before get_local");
  }
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::before_writing(species_density_tag /*which*/) {
  electric_.charges_changed();
  limits_checked_ = false;
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::before_writing(potential_tag /*which*/) {
  if (models_.poisson->solves)
    fail("the potential follows from the charges; to set it, use the policy no_poisson");
  electric_.allocate_potential();
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::before_writing(permittivity_tag /*which*/) {
  expect_medium("a permittivity that varies");
  electric_.allocate_permittivity();
  electric_.medium_changed();
  limits_checked_ = false;
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::before_writing(solvent_velocity_tag /*which*/) {
  advection_checked_ = false;
  static_cast<void>(velocity_to_write());
}

}  // namespace polylbm::detail
