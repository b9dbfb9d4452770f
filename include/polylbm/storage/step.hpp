#pragma once

// What a fluid hands to its storage for one step.

#include <polylbm/backend/timeline.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/strided.hpp>
#include <polylbm/geometry/links.hpp>
#include <polylbm/grid/sweep_order.hpp>
#include <polylbm/physics/fluid/cell_state.hpp>

#include <concepts>
#include <cstdint>
#include <stdexcept>
#include <variant>
#include <vector>

namespace polylbm::detail {

/// The force on a cell is `everywhere` plus its `own`. A sweep asks once for each cell, and then calls
/// `record`.
template <class Source, class Real>
concept force_source = requires(const Source& source) {
  { source.everywhere + source.own(cell{}) } -> std::same_as<vec<Real>>;
  source.record(cell{}, vec<Real>{});
};

template <std::floating_point Real>
struct uniform_force {
  vec<Real> everywhere;

  [[nodiscard]] POLYLBM_HOST_DEVICE vec<Real> own(cell /*at*/) const { return {-Real{0}, -Real{0}, -Real{0}}; }

  template <cell_or_pack Cells>
  POLYLBM_HOST_DEVICE void record(const Cells& /*at*/, const vec<each_of<Cells, Real>>& /*force*/) const {}
};

/// Empties the queue, and records what it applies.
template <std::floating_point Real>
struct consumed_force {
  vec<Real> everywhere;
  raw_view<Real, true> lasting;
  raw_view<Real, true> queued;
  raw_view<Real, true> applied;
  bool is_recorded = false;  ///< whether `applied` is the queue itself, which then stays as it is

  template <cell_or_pack Cells>
  [[nodiscard]] POLYLBM_HOST_DEVICE vec<each_of<Cells, Real>> own(const Cells& at) const {
    return load_vec<Real, 3>(lasting, at) + load_vec<Real, 3>(queued, at);
  }

  template <cell_or_pack Cells>
  POLYLBM_HOST_DEVICE void record(const Cells& at, const vec<each_of<Cells, Real>>& force) const {
    if (is_recorded) return;
    store_vec(queued, at, vec<each_of<Cells, Real>>{});
    store_vec(applied, at, force);
  }
};

template <std::floating_point Real>
using step_force = std::variant<uniform_force<Real>, consumed_force<Real>>;

/// For each cell, bit i says that its link along i ends in a resting wall. A solid cell has `all_solid`.
using wall_marks = raw_view<std::uint32_t, true>;
inline constexpr std::uint32_t all_solid = ~0U;

/// What a sweep needs beside the storage and the collision.
template <std::floating_point Real>
struct sweep_input {
  conditions<Real> shared;  ///< without the step, which the clock tells
  step_clock clock;
  step_force<Real> force;
  wall_marks resting_walls{};  ///< only for a storage that `reflects`; it then bounces these links itself
};

/// The cells whose links the passes read or replace: those of the boxes, and those that the links start from.
struct claimed_cells {
  std::vector<box> boxes;
  std::vector<link_view> links;
  std::int64_t moving = 0;  ///< at most so many more are claimed for one step at a time

  /// The first and the last sheet of a box along axis a.
  void add_faces(const box& region, int a) {
    boxes.insert(boxes.end(), {sheet_of(region, a, region.lower[a]), sheet_of(region, a, region.upper[a] - 1)});
  }
};

/// Refuses a box that is too large for a sweep whose offsets have 32 bits.
inline void require_short_offsets(extents size, const char* how) {
  constexpr double most = 3e9;  // leaves room for padded rows
  if ((size.x + size.x % 2) * (static_cast<double>(size.y) * size.z) > most)
    fail<std::length_error>(size, " cells are too many for one rank ", how, "; it can hold ", most);
}

/// The parts of a step that a storage does not own. It calls each once, at the time that suits it.
struct step_phases {
  const sweep_order& order;
  function_ref<void()> after_rim;    ///< the cells that other ranks wait for are done
  function_ref<void()> after_sweep;  ///< all cells are done
  function_ref<void()> read;         ///< passes read what the cells send
  function_ref<void()> write;        ///< passes replace what the cells receive
};

}  // namespace polylbm::detail
