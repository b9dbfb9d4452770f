#pragma once

#include <polylbm/backend/buffer.hpp>
#include <polylbm/coupling/bodies/contacts/solver.hpp>
#include <polylbm/coupling/bodies/motion.hpp>
#include <polylbm/coupling/bodies/window.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <vector>

namespace polylbm::detail {

/// The backend's memory for a set of bodies, which is all that their steps need. A default one has none.
template <backend Backend>
struct body_layout {
  std::vector<std::uint64_t> ids;
  std::int64_t linked_cells = 0;  ///< a bound on the cells that have a link into a body
  buffer<body_state, Backend> states;
  buffer<placed_body, Backend> placed;
  buffer<body_window, Backend> windows;
  buffer<body_sums, Backend> totals;
  buffer<body_solution, Backend> solutions;
  buffer<row_masks, Backend> masks;
  buffer<int, Backend> first_batches;
  buffer<body_batch, Backend> batches;
  buffer<body_sums, Backend> batch_sums;
  contact_solver<Backend> contacts;

  body_layout() = default;

  body_layout(Backend backend, const std::vector<body_state>& all, const body_box& frame, double density)
      : states(backend, all),
        placed(backend, all.size()),
        windows(backend, 2 * all.size()),
        totals(backend, all.size()),
        solutions(backend, all.size()),
        contacts(backend, all, frame.part.whole.size(), density) {
    constexpr int most_parts = 256;  // of one body; they fill a GPU
    std::size_t rows = 0;
    for (const body_state& each : all) rows += window_plan::of(each.reach(), frame.dimensions).rows();
    masks = {backend, rows};

    std::vector<body_batch> parts;
    std::vector<int> firsts{0};
    row_masks* next = masks.data();
    for (const body_state& each : all) {
      const window_plan plan = window_plan::of(each.reach(), frame.dimensions);
      const int count = std::min((plan.rows() + batch_size - 1) / batch_size, most_parts);
      for (int part = 0; part < count; ++part) parts.push_back({static_cast<int>(ids.size()), part, count, plan, next});
      next += plan.rows();
      firsts.push_back(static_cast<int>(parts.size()));
      ids.push_back(each.id);
      linked_cells += shell_of(each, frame.dimensions);
    }
    first_batches = {backend, firsts};
    batches = {backend, parts};
    batch_sums = {backend, parts.size()};
    queue_fill(backend, batch_sums.data(), batch_sums.size(), {});
    queue_fill(backend, totals.data(), totals.size(), {});
  }

  [[nodiscard]] int count() const { return static_cast<int>(ids.size()); }
  [[nodiscard]] int count_batches() const { return static_cast<int>(batches.size()); }

  [[nodiscard]] body_arrays arrays(const body_box& frame) const {
    return {frame, states.data(), placed.data(), windows.data(), batches.data(), batch_sums.data(), totals.data()};
  }

 private:
  /// A link is at most √3 long. The rest is for the staircase, and for covered cells at a contact.
  static std::int64_t shell_of(const body_state& state, int dimensions) {
    double grown = state.volume;
    for (int a = 0; a < dimensions; ++a) grown *= 1 + std::numbers::sqrt3 / state.radii[a];
    return std::llround(1.1 * (grown - state.volume)) + 16;
  }
};

}  // namespace polylbm::detail
