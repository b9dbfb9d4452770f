#pragma once

#include "machine.hpp"

#include <polylbm/polylbm.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <random>
#include <vector>

namespace bench {

/// Resting particles in random order, four numbers wide as `float4` is, in the backend's memory.
template <std::floating_point Real>
class beads {
  using record = std::array<Real, 4>;

 public:
  beads(std::size_t count, Real side, Real lowest, Real highest) {
    std::vector<record> host(count);
    velocities_ = {backend{}, host};
    forces_ = {backend{}, host};
    std::mt19937 generator(count);
    std::uniform_real_distribution<Real> across(0, side);
    std::uniform_real_distribution<Real> height(lowest, highest);
    for (record& position : host) position = {across(generator), across(generator), height(generator)};
    positions_ = {backend{}, host};
  }

  [[nodiscard]] polylbm::particles arrays() const {
    return {.positions = positions_, .velocities = velocities_, .forces = forces_, .friction = 0.1};
  }

 private:
  polylbm::detail::buffer<record, backend> positions_;
  polylbm::detail::buffer<record, backend> velocities_;
  polylbm::detail::buffer<record, backend> forces_;
};

}  // namespace bench
