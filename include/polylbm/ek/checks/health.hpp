#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/ek/checks/limits.hpp>
#include <polylbm/ek/species/list.hpp>
#include <polylbm/field/finding.hpp>
#include <polylbm/grid/domain.hpp>

#include <algorithm>
#include <limits>
#include <string>

namespace polylbm::detail {

template <native_real Real>
struct density_peak {
  grid numbers;
  amounts<Real> values;

  POLYLBM_HOST_DEVICE peak operator()(cell at) const { return {values.read(numbers.index(at)), 0}; }
};

template <native_real Real>
struct find_bad_density {
  grid numbers;
  amounts<Real> values;
  double least;

  POLYLBM_HOST_DEVICE finding<double> operator()(cell at) const {
    const double density = values.read(numbers.index(at));
    if (least <= density && density <= std::numeric_limits<Real>::max()) return {};
    return {flat_index(numbers.whole(), at), density};
  }
};

/// Describes the first density that is not finite, or is clearly negative. Noise rightly makes densities
/// negative, also those of the species that it acts on through the potential.
template <native_real Real, backend Backend>
std::string first_bad_density(Backend backend, const domain& parts, const grid& numbers,
                              const species_list<Real, Backend>& ions) {
  constexpr double tolerated_share = 0.01;
  const bool noisy = std::any_of(ions.begin(), ions.end(), [](const auto& each) { return each.options.noise; });
  for (const auto& each : ions) {
    const peak highest =
        parts.total(backend, parts.whole(), peak{}, density_peak<Real>{numbers, each.values()}, higher{});
    const double least = noisy ? vacant<Real> : -tolerated_share * highest.value;
    const auto found = parts.total(backend, parts.whole(), finding<double>{},
                                   find_bad_density<Real>{numbers, each.values(), least}, earlier{});
    if (found) {
      return text("species '", each.options.name, "' has density ", found.value, " at cell ",
                  cell_at(numbers.whole(), found.index));
    }
  }
  return {};
}

}  // namespace polylbm::detail
