#pragma once

#include "machine.hpp"
#include "model.hpp"
#include "stirred.hpp"

#include <polylbm/runtime.hpp>

#include <concepts>
#include <string>

namespace bench {

inline plbm::any_fluid make_fluid(const model& kind, const plbm::any_fluid::options& options,
                                  backend where = {}) {
  const auto in_precision = [&]<class P>() {
    if (kind.keeps_moments) return fluid_in<plbm::d3q19, P, plbm::store_moments>(kind, options, where);
    if constexpr (std::floating_point<P>) {
      if (kind.stencil == plbm::d2q9::name) return fluid_in<plbm::d2q9, P>(kind, options, where);
      if (kind.stencil == plbm::d3q27::name) return fluid_in<plbm::d3q27, P>(kind, options, where);
    }
    return fluid_in<plbm::d3q19, P>(kind, options, where);
  };
  return plbm::dispatch(in_precision, plbm::choice(all_precisions, kind.precision));
}

/// A forced, stirred flow. `mrt` has four different rates, and a thermal collision has noise.
inline plbm::any_fluid stirred(const model& kind, plbm::extents cells = cube(), backend where = {}) {
  plbm::any_fluid::options options{.cells = cells, .viscosity = stirred_viscosity, .body_force = stirred_force};
  options.compact = kind.compact;
  if (kind.collision.starts_with("thermal")) options.kT = 1e-5;
  if (kind.collision.ends_with("mrt"))
    options.collision = plbm::mrt{.bulk_rate = 1.2, .odd_rate = 1.4, .even_rate = 1.1};
  return stirred(make_fluid(kind, options, where));
}

inline measurement time_steps(const model& kind, plbm::any_fluid fluid) {
  return measure(fluid, kind.cell_bytes(), 2, [&] { fluid.step(); });
}

/// It has 13 links.
inline plbm::any_electrolyte make_salt_water(const std::string& precision, const std::string& scheme,
                                             const std::string& poisson,
                                             const plbm::any_electrolyte::options& options) {
  return plbm::dispatch([&]<class P>() { return salt_water_in<P>(scheme, poisson, options); },
                        plbm::choice(plbm::precisions, precision));
}

}  // namespace bench
