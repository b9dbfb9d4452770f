#pragma once

#include <polylbm/ek/checks/advection.hpp>
#include <polylbm/ek/checks/health.hpp>
#include <polylbm/ek/solution.hpp>

#include <bit>

// The members of an electrolyte's core that watch its health and its limits.

namespace polylbm::detail {

template <native_real Real, backend Backend>
void solution<Real, Backend>::check() {
  ranks().require_same("the electrolyte's check");
  refresh();
  const std::string symptom = first_bad_density(backend_, parts_, numbers_, mixture_.list());
  if (symptom.empty()) return check_advection();
  const std::string cause = beyond_limits(most_pressure_);
  fail<std::runtime_error>(
      "the electrolyte has blown up by step ", steps_, ": ", symptom, ". Likely cause: ",
      cause.empty() ? "a potential, flow, reaction or fixed flux takes more from a cell in a step than it holds"
                    : cause);
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::meet_fluid(const owner_map& walls, std::uint64_t layout, double density,
                                         double viscosity) {
  const double most_pressure = bearable_pressure(density, viscosity);
  if (!boundaries_.recognise_walls(walls, layout)) {
    refuse_if_any(beyond_limits(most_pressure, walls));  // before any ions are lost
    boundaries_.take_walls(walls, layout);
    layout_changed();
  }
  const bool news = !limits_checked_ || most_pressure != most_pressure_;
  check_limits(most_pressure);
  if (!news || count_species() == 0 || !warnings_.is_open(doubt::patterns)) return;
  if (const std::string found = mixture_.limits(ranks(), {}).patterns(density * viscosity); !found.empty())
    warnings_.once(doubt::patterns, ranks(), found);
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::watch_advection() {
  constexpr std::uint64_t interval = 128;
  if (!advection_checked_ || steps_ % interval == 0 || std::has_single_bit(steps_)) check_advection();
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::check_advection() {
  advection_checked_ = true;
  if (!velocity_ || !warnings_.is_open(doubt::numerical_diffusion)) return;
  const std::string found =
      smearing(backend_, parts_, velocity_.view(), boundaries_.standing(), mixture_.list());
  if (!found.empty()) warnings_.once(doubt::numerical_diffusion, ranks(), found);
}

template <native_real Real, backend Backend>
std::string solution<Real, Backend>::beyond_limits(std::optional<double> most_pressure,
                                                   const owner_map& walls) const {
  std::string found;
  if (count_species() == 0) return found;
  for (const auto& each : mixture_.list()) {
    if (found.empty())
      found = models_.transport->field_beyond_limit(now().law, label_of(each.options), mixture_.mover(each));
  }
  if (found.empty() && electric_.solves())
    found = mixture_.limits(ranks(), walls).screening(models_.transport->limits, electric_.field());
  if (found.empty() && most_pressure) found = mixture_.limits(ranks(), walls).osmosis(*most_pressure);
  return found;
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::check_limits(std::optional<double> most_pressure) {
  settle();
  if (const boundary dry = electric_.stranded_charge(); dry != boundary{}) {
    fail("boundary ", dry.id, " has a total charge of ", boundaries_[dry].role.total,
         " and no wetted face to put it on; its shape covers no cell, or lies inside other solids or walls");
  }
  if (!limits_checked_ || most_pressure != most_pressure_) refuse_if_any(beyond_limits(most_pressure));
  most_pressure_ = most_pressure;
  limits_checked_ = true;
}

}  // namespace polylbm::detail
