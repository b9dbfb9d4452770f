#pragma once

#include "machine.hpp"

#include <polylbm/runtime.hpp>

#include <concepts>
#include <cstddef>
#include <string>

namespace bench {

namespace plbm = polylbm;

inline constexpr auto all_precisions =
    plbm::policies<float, double, plbm::mixed<plbm::float16, float>, plbm::mixed<float, double>>;

/// A fluid's policies by name.
struct model {
  std::string precision;
  std::string collision = "trt";
  std::string stencil = "d3q19";
  bool keeps_moments = false;
  bool compact = false;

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

// The build compiles these in other source files, from `solvers_in.hpp`. Those must not see their callers,
// or each would compile them all.

template <plbm::stencil S, plbm::precision P, plbm::named_policy Storage = plbm::store_populations>
plbm::any_fluid fluid_in(const model& kind, const plbm::any_fluid::options& options, backend where);

template <std::floating_point P>
plbm::any_electrolyte salt_water_in(const std::string& scheme, const std::string& poisson,
                                    const plbm::any_electrolyte::options& options);

}  // namespace bench
