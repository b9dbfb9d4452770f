#pragma once

#include <polylbm/ek/checks/advection.hpp>
#include <polylbm/ek/checks/health.hpp>
#include <polylbm/ek/solution.hpp>

#include <algorithm>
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
      "the electrolyte has blown up by step ", steps(), ": ", symptom, ". Likely cause: ",
      cause.empty() ? "a potential, flow, reaction or fixed flux takes more from a cell in a step than it holds"
                    : cause);
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::watch_advection() {
  constexpr std::uint64_t interval = 128;
  if (models_.transport->reach > 1 || time_.was_captured()) return;
  if (!advection_checked_ || steps() % interval == 0 || std::has_single_bit(steps())) check_advection();
}

/// A periodic potential cancels any net charge by a background, so nothing drives that charge out again.
template <native_real Real, backend Backend>
void solution<Real, Backend>::watch_open_ends() {
  const auto is_charged = [](const auto& each) { return each.options.valency != 0; };
  if (!boundaries_.has_open_ends() || !electric_.has_floating_charges() ||
      std::none_of(mixture_.list().begin(), mixture_.list().end(), is_charged))
    return;
  warnings_.once(doubt::floating_ends, ranks(),
                 "ions screen a charge between open ends, and no electrode keeps the box neutral, so it will "
                 "charge up and the currents will be wrong. Give each opening's shape to an electrode as well, "
                 "with iterative_poisson");
}

/// Each cell with a fixed density is an edge, so a species with fewer edges than there are ends is copied.
template <native_real Real, backend Backend>
void solution<Real, Backend>::check_outlets() {
  const auto is_copied = [&](const auto& each) {
    return each.options.valency != 0 && each.edges.size() < boundaries_.open_ends().size();
  };
  if (!boundaries_.has_open_ends() || !electric_.fixed_charges() ||
      !ranks().any(std::any_of(mixture_.list().begin(), mixture_.list().end(), is_copied)) ||
      parts_.total(backend_, parts_.whole(), std::int64_t{0},
                   charge_at_outlet<Real>{electric_.fixed_charges(), boundaries_.standing()}) == 0)
    return;
  warnings_.once(
      doubt::copied_double_layer, ranks(),
      "a charged boundary reaches an outlet that only copies the ions, which makes salt or a current "
      "even at rest. End the charge five Debye lengths before it, or give both ends a fixed_density "
      "of each ion");
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::require_fit_for(std::optional<shear_plane> plane, bool has_bodies) const {
  const bool is_cut = has_bodies || boundaries_.has_smooth();
  if (has_bodies && boundaries_.has_smooth()) {
    fail(
        "free bodies cannot be coupled to ions that have a smooth boundary, since a cell that both cut could "
        "not "
        "tell whose force is whose; give the boundary a plain shape");
  }
  for (const auto& each : mixture_.list()) {
    if (!is_cut && !options_.fitted_walls) break;
    refuse_if_any(diffusion_beside_solids(is_cut ? most_diffusion_in_cut_cells : most_diffusion_at_steps,
                                          label_of(each.options), each.options.diffusion));
  }
  if (plane) require_even_rows(*plane);
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::require_shearable(shear_plane plane) const {
  if (!models_.poisson->on_ranks)
    fail("a Poisson policy of one's own knows no Lees-Edwards shear; use iterative_poisson or fft_poisson");
  if (options_.cells[plane.normal] < 2)
    fail("the box has 1 cell along the shear's normal; ions under shear need at least 2");
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::require_even_rows(shear_plane plane) const {
  require_shearable(plane);
  const int height = options_.cells[plane.normal];
  for (const int row : {0, height - 1}) {
    const auto is_marred = [&](const field_view<Real>& density) {
      return parts_.total(backend_, sheet_of(parts_.whole(), plane.normal, row), std::int64_t{0},
                          mars_plane<Real>{electric_.field(), boundaries_.standing(), density}) > 0;
    };
    bool marred = is_marred({});
    for (const auto& each : mixture_.list()) marred = marred || is_marred(each.density.view());
    if (marred) {
      fail("a boundary closes a cell, or the permittivity varies, at the shear plane at ", "xyz"[plane.normal],
           " = ", row, "; both must stay within rows 1 to ", height - 2);
    }
  }
}

template <native_real Real, backend Backend>
void solution<Real, Backend>::check_advection() {
  advection_checked_ = true;
  if (!velocity_ || models_.transport->reach > 1 || !warnings_.is_open(doubt::numerical_diffusion)) return;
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
  if (!limits_checked_) require_fit_for(plane(), static_cast<bool>(bodies_));
  if (!limits_checked_ || most_pressure != most_pressure_) refuse_if_any(beyond_limits(most_pressure));
  if (!limits_checked_) check_outlets();
  most_pressure_ = most_pressure;
  limits_checked_ = true;
}

}  // namespace polylbm::detail
