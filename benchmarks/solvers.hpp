#pragma once

#include "machine.hpp"
#include "stirred.hpp"

#include <polylbm/runtime.hpp>

#include <cstddef>
#include <string>

namespace bench {

inline constexpr auto all_precisions =
    plbm::policies<float, double, plbm::mixed<plbm::float16, float>, plbm::mixed<float, double>>;

/// A fluid's policies by name.
struct model {
  std::string precision;
  std::string collision = "trt";
  std::string stencil = "d3q19";
  bool keeps_moments = false;

  [[nodiscard]] bool is_mixed() const { return precision != "float" && precision != "double"; }

  [[nodiscard]] std::size_t value_bytes() const {
    return plbm::dispatch([&]<class P>() { return sizeof(plbm::detail::storage_t<P>); },
                          plbm::choice(all_precisions, precision));
  }

  [[nodiscard]] std::size_t cell_bytes() const {
    return value_bytes() *
           plbm::dispatch(
               [&]<class S>() { return keeps_moments ? plbm::detail::moment_count<S> : plbm::directions<S>; },
               plbm::choice(plbm::stencils, stencil));
  }
};

// Each precision is compiled in a source file of its own, from `solvers_in.hpp`.

template <plbm::precision P>
struct solvers_in {
  static plbm::any_fluid fluid(const model& kind, const plbm::any_fluid::options& options, backend where);
  static plbm::any_electrolyte salt_water(const std::string& poisson,
                                          const plbm::any_electrolyte::options& options)
    requires std::floating_point<P>;
};

inline plbm::any_fluid make_fluid(const model& kind, const plbm::any_fluid::options& options,
                                  backend where = {}) {
  return plbm::dispatch([&]<class P>() { return solvers_in<P>::fluid(kind, options, where); },
                        plbm::choice(all_precisions, kind.precision));
}

/// A forced, stirred flow. `mrt` has four different rates, and a thermal collision has noise.
inline plbm::any_fluid stirred(const model& kind, plbm::extents cells = cube(), backend where = {}) {
  plbm::any_fluid::options options{.cells = cells, .viscosity = stirred_viscosity, .body_force = stirred_force};
  if (kind.collision.starts_with("thermal")) options.kT = 1e-5;
  if (kind.collision.ends_with("mrt"))
    options.collision = plbm::mrt{.bulk_rate = 1.2, .odd_rate = 1.4, .even_rate = 1.1};
  return stirred(make_fluid(kind, options, where));
}

inline measurement time_steps(const model& kind, plbm::any_fluid fluid) {
  return measure(fluid, kind.cell_bytes(), 2, [&] { fluid.step(); });
}

/// It has 13 links and the central scheme.
inline plbm::any_electrolyte make_salt_water(const std::string& precision, const std::string& poisson,
                                             const plbm::any_electrolyte::options& options) {
  return plbm::dispatch([&]<class P>() { return solvers_in<P>::salt_water(poisson, options); },
                        plbm::choice(plbm::precisions, precision));
}

}  // namespace bench
