#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/cell_line.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/philox.hpp>

#include <concepts>
#include <cstdint>

namespace polylbm::detail {

/// The random numbers of one species in one step. They depend on the seed, the species, the step and the link.
///
/// Both ends of a link draw its number. A cube of eight cells holds each of the 13 links once, so one Philox
/// call for each cube, a byte for each link, serves a cell with 8 calls where one for each cell would take 15.
struct link_noise {
  std::uint64_t key = 0;
  std::uint64_t step = 0;
  box periodic{};

  static constexpr std::uint64_t key_of(std::uint64_t seed, std::uint64_t species) {
    return seed + species * 0x9E3779B97F4A7C15U;
  }

  /// From a cell to the lowest corner of the cube that holds its link to a neighbour.
  POLYLBM_HOST_DEVICE static cell corner_of(cell towards) {
    return {towards.x < 0 ? -1 : 0, towards.y < 0 ? -1 : 0, towards.z < 0 ? -1 : 0};
  }

  template <cell_or_pack Cells>
  [[nodiscard]] POLYLBM_HOST_DEVICE auto block(const Cells& corner) const {
    const auto index = generate<vec<each_of<Cells, std::uint32_t>>>([&](int a) { return corner[a]; });
    return philox(counter_of(step, species_channel, index), key);
  }

  /// For a cell of the periodic box.
  [[nodiscard]] POLYLBM_HOST_DEVICE random_words block(cell at, cell to_corner) const {
    return block(neighbour(periodic, at, to_corner));
  }

  /// For one of the two shares of the links that leave a cell through a shear plane.
  [[nodiscard]] POLYLBM_HOST_DEVICE random_words shared_block(cell at, int share) const {
    const auto index = generate<vec<std::uint32_t>>([&](int a) { return at[a]; });
    return philox(counter_of(step, sheared_species_channel, index), share == 0 ? key : ~key);
  }

  /// Link k's number, from word k/4 of its block: one of 256 even steps, with mean 0 and variance 1 exactly.
  template <real_or_pack Real>
  POLYLBM_HOST_DEVICE static Real number(lanes_like<Real, std::uint32_t> word, int k) {
    constexpr double per_step = 0.013531750173586455;  // sqrt(12/(256² − 1))
    const auto byte = static_cast<lanes_like<Real, int>>((word >> (8U * (k % 4))) & 0xFFU);
    return (static_cast<Real>(byte) - Real{127.5}) * static_cast<Real>(per_step);
  }
};

}  // namespace polylbm::detail
