#pragma once

// Only the combinations that the rows time are compiled.

#include "../examples/smagorinsky.hpp"
#include "model.hpp"

#include <polylbm/fft.hpp>
#include <polylbm/runtime.hpp>

#include <concepts>
#include <string>
#include <string_view>

namespace bench {

struct named_smagorinsky : smagorinsky {
  static constexpr std::string_view name = "smagorinsky";
};

/// The same, left to the compiler's vectoriser.
struct scalar_smagorinsky : smagorinsky {
  static constexpr std::string_view name = "scalar_smagorinsky";
  static constexpr bool takes_packs = false;
};

template <plbm::stencil S, plbm::precision P, plbm::named_policy Storage>
auto timed_collisions() {
  if constexpr (std::same_as<Storage, plbm::store_moments>) {
    return plbm::policies<plbm::regularized, plbm::thermal<plbm::regularized>>;
  } else if constexpr (!std::same_as<S, plbm::d3q19>) {
    return plbm::policies<plbm::trt>;
  } else if constexpr (std::floating_point<P>) {
    return plbm::policies<plbm::trt, plbm::mrt, plbm::thermal<plbm::mrt>, named_smagorinsky,
                          scalar_smagorinsky>;
  } else {
    return plbm::policies<plbm::trt, plbm::thermal<plbm::mrt>>;
  }
}

template <plbm::stencil S, plbm::precision P, plbm::named_policy Storage>
plbm::any_fluid fluid_in(const model& kind, const plbm::any_fluid::options& options, backend where) {
  return plbm::make_fluid(options, where, {}, plbm::choice(plbm::policies<S>, kind.stencil),
                          plbm::choice(plbm::policies<P>, kind.precision),
                          plbm::choice(timed_collisions<S, P, Storage>(), kind.collision),
                          plbm::choice(plbm::policies<Storage>, Storage::name));
}

template <std::floating_point P>
plbm::any_electrolyte salt_water_in(const std::string& scheme, const std::string& poisson,
                                    const plbm::any_electrolyte::options& options) {
  return plbm::make_electrolyte(
      options, backend{}, {}, plbm::choice(plbm::policies<plbm::d3q27>, "d3q27"),
      plbm::choice(plbm::policies<P>, plbm::name_of<P>()),
      plbm::choice(plbm::policies<plbm::central, plbm::second_order<plbm::central>>, scheme),
      plbm::choice(plbm::policies<plbm::fft_poisson, plbm::iterative_poisson>, poisson));
}

}  // namespace bench
