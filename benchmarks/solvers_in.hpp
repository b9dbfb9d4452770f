#pragma once

#include "../examples/smagorinsky.hpp"
#include "solvers.hpp"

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

/// Only the combinations that the rows time are compiled.
template <plbm::precision P>
plbm::any_fluid solvers_in<P>::fluid(const model& kind, const plbm::any_fluid::options& options,
                                     backend where) {
  const auto among = [&](auto stencils, auto collisions, auto... storage) {
    return plbm::make_fluid(options, where, {}, plbm::choice(stencils, kind.stencil),
                            plbm::choice(plbm::policies<P>, kind.precision),
                            plbm::choice(collisions, kind.collision), storage...);
  };
  constexpr auto usual = plbm::policies<plbm::d3q19>;
  if (kind.keeps_moments) {
    return among(usual, plbm::policies<plbm::regularized, plbm::thermal<plbm::regularized>>,
                 plbm::choice(plbm::policies<plbm::store_moments>, "moments"));
  }
  if constexpr (std::floating_point<P>) {
    if (kind.stencil != plbm::d3q19::name)
      return among(plbm::policies<plbm::d2q9, plbm::d3q27>, plbm::policies<plbm::trt>);
    return among(
        usual,
        plbm::policies<plbm::trt, plbm::mrt, plbm::thermal<plbm::mrt>, named_smagorinsky, scalar_smagorinsky>);
  } else {
    return among(usual, plbm::policies<plbm::trt, plbm::thermal<plbm::mrt>>);
  }
}

template <plbm::precision P>
plbm::any_electrolyte solvers_in<P>::salt_water(const std::string& poisson,
                                                const plbm::any_electrolyte::options& options)
  requires std::floating_point<P>
{
  return plbm::make_electrolyte(
      options, backend{}, {}, plbm::choice(plbm::policies<plbm::d3q27>, "d3q27"),
      plbm::choice(plbm::policies<P>, plbm::name_of<P>()),
      plbm::choice(plbm::policies<plbm::central>, "central"),
      plbm::choice(plbm::policies<plbm::fft_poisson, plbm::iterative_poisson>, poisson));
}

}  // namespace bench
