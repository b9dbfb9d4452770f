#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/ek/boundaries/conditions.hpp>
#include <polylbm/field/planar_array.hpp>
#include <polylbm/geometry/owners.hpp>
#include <polylbm/geometry/patch.hpp>
#include <polylbm/geometry/solids.hpp>
#include <polylbm/grid/domain.hpp>

#include <cstdint>
#include <set>
#include <utility>

namespace polylbm::detail {

/// Writes the first components of a value into the cells of a patch.
template <plain_data T, int Components>
struct paint {
  field_view<T, Components> target;
  prescribed value;

  POLYLBM_HOST_DEVICE void operator()(patch_cell here) const {
    unrolled<Components>([&](int k) { target(here.at, k) = static_cast<T>(value(here)[k]); });
  }
};

template <plain_data T>
struct fill_cell {
  field_view<T> target;
  T value;

  POLYLBM_HOST_DEVICE void operator()(cell at) const { target(at) = value; }
};

/// What stands in a cell. Without a view, nothing does.
struct obstacles {
  enum bit : std::uint8_t { fluid_wall = 1, solid = 2 };

  field_view<std::uint8_t> bits;

  POLYLBM_HOST_DEVICE std::uint8_t operator()(cell at) const { return bits ? bits(at) : 0; }
};

struct copy_walls {
  field_view<std::uint8_t> bits;
  owner_map walls;

  POLYLBM_HOST_DEVICE void operator()(cell at) const {
    bits(at) = walls.is_solid(at) ? obstacles::fluid_wall : 0;
  }
};

struct wall_differs {
  obstacles standing;
  owner_map walls;

  POLYLBM_HOST_DEVICE std::int64_t operator()(cell at) const {
    return walls.is_solid(at) == ((standing(at) & obstacles::fluid_wall) != 0) ? 0 : 1;
  }
};

struct mark_solid {
  field_view<std::uint8_t> bits;

  POLYLBM_HOST_DEVICE void operator()(cell at) const { bits(at) &= obstacles::fluid_wall; }
  POLYLBM_HOST_DEVICE void operator()(patch_cell here) const { bits(here.at) |= obstacles::solid; }
};

template <backend Backend>
using boundary_record = solid<rule, Backend>;

/// The boundaries of an electrolyte as data, in the order of adding, and the cells that are solid or wall.
template <native_real Real, backend Backend>
class boundaries {
 public:
  using record = boundary_record<Backend>;

  boundaries(Backend backend, domain parts)
      : backend_(backend), parts_(std::move(parts)), solids_("boundary", parts_.part().stored) {}

  boundary add(const cell_set& cells, const described_condition& condition) {
    record added = ranks().agreed([&] { return record{{backend_, parts_.part(), cells}}; });
    give(added, condition);
    allocate();
    return {solids_.add(std::move(added))};
  }

  void set(boundary handle, const described_condition& condition) { give(solids_[handle.id], condition); }
  void remove(boundary handle) { solids_.remove(handle.id); }

  [[nodiscard]] const record& operator[](boundary handle) const { return solids_[handle.id]; }
  [[nodiscard]] std::set<std::uint64_t> overlapping(const box& window) { return solids_.overlapping(window); }
  [[nodiscard]] auto begin() const { return solids_.begin(); }
  [[nodiscard]] auto end() const { return solids_.end(); }

  /// `layout` names the walls of a fluid.
  [[nodiscard]] bool has_walls(std::uint64_t layout) const { return layout == wall_layout_; }

  void take_walls(const owner_map& walls, std::uint64_t layout) {
    allocate();
    for_each_cell(backend_, parts_.part().stored, copy_walls{bits_.view(), walls});
    wall_layout_ = layout;
  }

  /// Takes the name of walls that stand where the present ones do, and returns whether they do. Collective.
  bool recognise_walls(const owner_map& walls, std::uint64_t layout) {
    if (has_walls(layout)) return true;
    if (wall_layout_ != unknown_layout ||
        parts_.total(backend_, parts_.whole(), std::int64_t{0}, wall_differs{standing(), walls}) > 0)
      return false;
    wall_layout_ = layout;
    return true;
  }

  /// A checkpoint writes 1 into each wall cell of this view.
  [[nodiscard]] field_view<std::uint8_t> walls_of_unknown_fluid() {
    allocate();
    wall_layout_ = unknown_layout;
    return bits_.view();
  }

  [[nodiscard]] std::uint64_t last_handle() const { return solids_.last_handle(); }
  void set_last_handle(std::uint64_t id) { solids_.set_last_handle(id); }

  /// Brings the bits up to date after any change.
  void mark_solids() {
    if (!bits_) return;
    for_each_cell(backend_, parts_.part().stored, mark_solid{bits_.view()});
    for (const auto& [id, each] : solids_) {
      if (each.role.solid) each.cells.for_each(mark_solid{bits_.view()});
    }
  }

  /// Whether there is or was any boundary or wall.
  [[nodiscard]] bool used() const { return static_cast<bool>(bits_); }
  [[nodiscard]] const team& ranks() const { return parts_.ranks(); }
  [[nodiscard]] obstacles standing() const { return {bits_.view()}; }

 private:
  static constexpr std::uint64_t unknown_layout = ~std::uint64_t{0};

  void allocate() {
    if (!bits_) bits_ = ranks().agreed([&] { return decltype(bits_)(backend_, parts_.part()); });
  }

  /// Changes nothing if it throws.
  POLYLBM_OUT_OF_LINE void give(record& given, const described_condition& condition) const {
    given.values = ranks().agreed([&] {
      require_finite<Real>("the total charge", condition.rule.total);
      return given.cells.sample(condition.value,
                                [&](const vec<double>& value) { condition.check<Real>(value); });
    });
    given.role = condition.rule;
  }

  Backend backend_;
  domain parts_;
  solids<rule, Backend> solids_;
  planar_array<std::uint8_t, 1, Backend> bits_;
  std::uint64_t wall_layout_ = 0;
};

}  // namespace polylbm::detail
