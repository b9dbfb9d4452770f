#pragma once

#include <polylbm/backend/buffer.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/field/planar_array.hpp>
#include <polylbm/geometry/cuts.hpp>
#include <polylbm/geometry/patch.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <vector>

namespace polylbm::detail {

/// A solid's row in the backend's tables. Rows are reused, unlike handles.
using solid_slot = std::uint32_t;
inline constexpr solid_slot no_solid = 0;
inline constexpr solid_slot most_solids = (1U << 27U) - 1;

/// What a solid does to the links into it.
enum class link_kind : std::uint8_t { halfway, on_surface, slipping, inflow, fixed_pressure, outflow };

/// Each group has its own list of links, so that a pass meets no others.
enum class link_group : std::uint8_t { plain, smooth, slip, open };
inline constexpr int link_groups = 4;

POLYLBM_HOST_DEVICE constexpr link_group group_of(link_kind kind) {
  return kind < link_kind::inflow ? static_cast<link_group>(kind) : link_group::open;
}

/// Whether it sets the pressure, and lets through what that takes.
POLYLBM_HOST_DEVICE constexpr bool is_outlet(link_kind kind) { return kind > link_kind::inflow; }

struct link_rule {
  link_kind kind = link_kind::halfway;
  double parameter = 0;  ///< a slip length, or an outlet's density
};

/// What kernels know of a solid.
struct solid_row {
  prescribed value{};
  placement where{};
  surface outline{};
  link_rule rule{};
  const cut_point* cuts = nullptr;  ///< without them the outline cuts the links
  std::int64_t cut_count = 0;

  /// The solid's vector at one of its cells, in any periodic image.
  [[nodiscard]] POLYLBM_HOST_DEVICE vec<double> value_at(cell at) const {
    return value.each != nullptr ? value.each[where.index(where.image_of(at))] : value.uniform;
  }
};

/// Which solid owns each stored cell. A default map has none.
struct owner_map {
  raw_view<solid_slot, true> owners{};
  solid_row* rows = nullptr;
  std::int64_t slots = 0;

  [[nodiscard]] POLYLBM_HOST_DEVICE solid_slot owner(cell at) const {
    return owners.data != nullptr ? owners(at) : no_solid;
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE bool is_solid(cell at) const { return owner(at) != no_solid; }

  /// That of a fluid cell is the default.
  [[nodiscard]] POLYLBM_HOST_DEVICE link_rule rule_at(cell at) const { return rows[owners(at)].rule; }

  /// The owner's vector at a solid cell.
  [[nodiscard]] POLYLBM_HOST_DEVICE vec<double> value_at(cell at) const {
    return rows[owners(at)].value_at(at);
  }
};

/// Gives a solid its cells: all of them, or only those that `previous` owns.
struct claim_cells {
  raw_view<solid_slot, true> owners;
  solid_slot slot;
  solid_slot previous;

  POLYLBM_HOST_DEVICE void operator()(patch_cell here) const {
    if (previous == no_solid || owners(here.at) == previous) owners(here.at) = slot;
  }
};

/// Makes a table longer. The new rows have their default values.
template <plain_data Row, backend Backend>
void lengthen(Backend backend, buffer<Row, Backend>& table, std::size_t rows) {
  if (table.size() >= rows) return;
  std::vector<Row> host(rows);
  table.download(std::span(host).first(table.size()));
  table = {backend, host};
}

/// Holds an `owner_map`. It holds no memory until a solid comes, and its changes only queue their work.
template <backend Backend>
class cell_owners {
 public:
  cell_owners(Backend backend, const box_part& part) : backend_(backend), part_(part) {}

  [[nodiscard]] owner_map map() const {
    return {unchecked<true>(owners_.view()), rows_.data(), static_cast<std::int64_t>(rows_.size())};
  }

  /// Allocates what `take_slot` needs, by doubling the table.
  void make_room() {
    if (!owners_) owners_ = {backend_, part_};
    if (!free_slots_.empty()) return;
    const auto old_size = static_cast<solid_slot>(rows_.size());
    if (old_size > most_solids) fail<std::length_error>("a solver can hold at most ", most_solids, " solids");
    const solid_slot size = std::max(2 * old_size, 8U);
    free_slots_.reserve(size);
    lengthen(backend_, rows_, size);
    for (solid_slot slot = size - 1; slot >= std::max(old_size, 1U); --slot) free_slots_.push_back(slot);
  }

  solid_slot take_slot() {
    const solid_slot slot = free_slots_.back();
    free_slots_.pop_back();
    return slot;
  }

  /// No cell may have it as its owner any more.
  void free_slot(solid_slot slot) { free_slots_.push_back(slot); }

  void describe(solid_slot slot, const patch<Backend>& cells, const prescribed& value, link_rule rule = {},
                const buffer<cut_point, Backend>& cuts = {}) {
    queue_fill(
        backend_, rows_.data() + slot, 1,
        {value, cells.where(), cells.outline(), rule, cuts.data(), static_cast<std::int64_t>(cuts.size())});
  }

  /// With a `previous` owner, the solid gets only the cells which that one has.
  void claim(solid_slot slot, const patch<Backend>& cells, solid_slot previous = no_solid) {
    cells.for_each(claim_cells{map().owners, slot, previous});
  }

 private:
  Backend backend_;
  box_part part_;
  planar_array<solid_slot, 1, Backend> owners_;
  buffer<solid_row, Backend> rows_;
  std::vector<solid_slot> free_slots_;
};

}  // namespace polylbm::detail
