#pragma once

#include "problems.hpp"
#include "trial.hpp"

#include <polylbm/png.hpp>

#include <algorithm>
#include <concepts>
#include <limits>
#include <string>
#include <vector>

namespace bench {

template <std::constructible_from<plbm::extents> Problem>
solution solve(const std::string& picture) {
  Problem small(Problem::tile);
  small.step(Problem::steps);
  const double error = small.error();
  small.fluid.check();
  if (!picture.empty()) plbm::write_png(picture, plbm::output_field(small.fluid, plbm::velocity));

  Problem large(cube());
  large.step(1);
  double seconds = std::numeric_limits<double>::infinity();
  for (int turn = 0; turn < 3; ++turn)
    seconds = std::min(seconds, seconds_for(backend{}, [&] { large.step(1); }));
  const auto cells = static_cast<double>(large.fluid.bounds().volume());
  return {error, small.fluid.get(plbm::velocity), cells / seconds / 1e6,
          static_cast<double>(large.bytes()) / cells};
}

template <format F>
std::vector<trial> trials() {
  return {{"channel", solve<channel<F>>},
          {"vortex", solve<vortex<F>>},
          {"sphere_array", solve<sphere_array<F>>},
          {"sheared_thermal_box", solve<sheared_thermal_box<F>>},
          {"slit", solve<slit<F>>}};
}

}  // namespace bench
