#pragma once

#include <polylbm/core/cell_line.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/pack.hpp>

#include <cstdint>

namespace polylbm::detail {

/// Uniform between −1/2 and 1/2, from the global cell and the step. It only decides roundings, so a hash does
/// (with Wellons' constants), in far fewer instructions than Philox.
template <real_or_pack Real, cell_or_pack Cells>
POLYLBM_HOST_DEVICE Real dither_of(const Cells& at, std::uint64_t step) {
  using word = each_of<Cells, std::uint32_t>;
  word hash = word(at[0]) * 0x9E3779B1U + word(at[1]) * 0x85EBCA77U + word(at[2]) * 0xC2B2AE3DU +
              word(step) * 0x27D4EB2FU;
  hash = (hash ^ hash >> 16U) * 0x7FEB352DU;
  hash = (hash ^ hash >> 15U) * 0x846CA68BU;
  return (static_cast<Real>(static_cast<each_of<Cells, int>>(hash >> 8U)) - Real{0x1p23 - 0.5}) * Real{0x1p-24};
}

}  // namespace polylbm::detail
