#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/field/blocks.hpp>
#include <polylbm/grid/route.hpp>
#include <polylbm/grid/shares.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace polylbm::detail {

/// Brings fields to the first rank, one block at a time.
class block_gatherer {
 public:
  /// Collective. The first rank calls `take(block, flat array)`. The region may lie in any periodic image.
  void gather(const shares& parts, const box& region, const cell_source& source,
              function_ref<void(const box&, std::span<const std::byte>)> take) {
    for_each_block(region, source.cell_bytes(), array_order::x_slowest, [&](const box& block) {
      const std::size_t bytes = block.volume() * source.cell_bytes();
      const bool in_one_piece = parts.ranks.alone() && intersection(block, parts.whole) == block;
      std::int64_t own_bytes = 0;
      parts.ranks.agree([&] {
        if (pieces_.size() < bytes) pieces_.resize(bytes);
        for_each_piece(parts, parts.ranks.rank(), block, [&](const box& from, const box& /*to*/) {
          source.fill(from, array_order::x_slowest, &pieces_[own_bytes]);
          own_bytes += from.volume() * source.cell_bytes();
        });
      });
      if (!parts.ranks.alone()) trade(parts, block, source.cell_bytes(), own_bytes);
      on_first_rank(parts.ranks, [&] {
        take(block, std::span(in_one_piece ? pieces_ : joined(parts, block, source.cell_bytes())).first(bytes));
      });
    });
  }

 private:
  static void for_each_piece(const shares& parts, int rank, const box& block,
                             function_ref<void(const box&, const box&)> visit) {
    for_each_overlap(parts.whole.size(), parts.owned[rank], claim{{}, block}, visit);
  }

  /// The others' pieces land behind the first rank's own.
  void trade(const shares& parts, const box& block, std::size_t cell_bytes, std::int64_t own_bytes) {
    std::vector<message> sends;
    std::vector<message> receives;
    if (parts.ranks.rank() > 0 && own_bytes > 0) sends.push_back({0, 0, own_bytes});
    for (int rank = 1; rank < parts.ranks.size() && parts.ranks.rank() == 0; ++rank) {
      message expected{rank, own_bytes};
      for_each_piece(parts, rank, block,
                     [&](const box& from, const box& /*to*/) { expected.count += from.volume() * cell_bytes; });
      if (expected.count > 0) receives.push_back(expected);
      own_bytes += expected.count;
    }
    parts.ranks.wire().post({1, pieces_.data(), sends, pieces_.data(), receives});
    parts.ranks.wire().complete();
  }

  std::vector<std::byte>& joined(const shares& parts, const box& block, std::size_t cell_bytes) {
    block_.resize(pieces_.size());
    const std::byte* piece = pieces_.data();
    for (int rank = 0; rank < parts.ranks.size(); ++rank) {
      for_each_piece(parts, rank, block, [&](const box& /*from*/, const box& to) {
        for_each_stretch(to, block, cell_bytes,
                         [&](std::size_t in_piece, std::size_t in_block, std::size_t length) {
                           std::copy_n(piece + in_piece, length, &block_[in_block]);
                         });
        piece += to.volume() * cell_bytes;
      });
    }
    return block_;
  }

  std::vector<std::byte> pieces_;
  std::vector<std::byte> block_;
};

}  // namespace polylbm::detail
