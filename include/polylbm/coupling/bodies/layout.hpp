#pragma once

#include <polylbm/backend/buffer.hpp>
#include <polylbm/coupling/bodies/batch_order.hpp>
#include <polylbm/coupling/bodies/contacts/solver.hpp>
#include <polylbm/coupling/bodies/link_list.hpp>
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
  double largest_charge = 0;
  buffer<body_state, Backend> states;
  buffer<placed_body, Backend> placed;
  buffer<body_window, Backend> windows;
  buffer<body_sums, Backend> totals;
  buffer<body_solution, Backend> solutions;
  buffer<row_masks, Backend> masks;
  buffer<int, Backend> first_batches;
  batch_order<Backend> batches;
  buffer<link_span, Backend> spans;
  buffer<std::uint32_t, Backend> links;
  buffer<atomic_word, Backend> links_used;
  buffer<body_sums, Backend> batch_sums;
  contact_solver<Backend> contacts;

  body_layout() = default;

  body_layout(Backend backend, const std::vector<body_state>& all, const body_box& frame,
              const velocity_set& stencil, double density)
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
    double most_links = 0;
    row_masks* next = masks.data();
    for (const body_state& each : all) {
      const window_plan plan = window_plan::of(each.reach(), frame.dimensions);
      const int count = std::min((plan.rows() + batch_size - 1) / batch_size, most_parts);
      for (int part = 0; part < count; ++part)
        parts.push_back(
            {static_cast<int>(parts.size()), static_cast<int>(ids.size()), part, count, plan, next});
      next += plan.rows();
      firsts.push_back(static_cast<int>(parts.size()));
      ids.push_back(each.id);
      largest_charge = std::max(largest_charge, std::abs(each.charge));
      most_links += links_into(each, stencil);
      linked_cells += shell_of(each, frame.dimensions);
    }
    first_batches = {backend, firsts};
    batches = {backend, parts, frame.part.whole};
    spans = {backend, parts.size()};
    links = {backend, static_cast<std::size_t>(most_links)};
    links_used = {backend, 1};
    batch_sums = {backend, parts.size()};
    queue_fill(backend, batch_sums.data(), batch_sums.size(), {});
    queue_fill(backend, totals.data(), totals.size(), {});
  }

  [[nodiscard]] int count() const { return static_cast<int>(ids.size()); }
  [[nodiscard]] int count_batches() const { return static_cast<int>(spans.size()); }

  [[nodiscard]] body_arrays arrays(const body_box& frame) const {
    return {frame,          states.data(),     placed.data(), windows.data(),
            batches.data(), batch_sums.data(), totals.data()};
  }

  [[nodiscard]] body_link_list link_list() const {
    return {spans.data(), links.data(), links_used.data(), links.size()};
  }

 private:
  /// A line of cells enters a convex body once, and |c| of those along c meet each unit of its shadow.
  static double links_into(const body_state& state, const velocity_set& stencil) {
    const vec<double>& radii = state.radii;
    const double middle = radii[0] + radii[1] + radii[2] - state.reach() - state.least_radius();
    const double shadow =
        (state.reach() + 0.75) * (stencil.dimensions == 3 ? std::numbers::pi * (middle + 0.75) : 2);
    double lines = 0;
    for (int i = 0; i < stencil.directions; ++i) lines += length_of(to_vec<double>(stencil.velocity[i]));
    return shadow * lines;
  }

  /// A link is at most √3 long. The rest is for the staircase, and for covered cells at a contact.
  static std::int64_t shell_of(const body_state& state, int dimensions) {
    double grown = state.volume;
    for (int a = 0; a < dimensions; ++a) grown *= 1 + std::numbers::sqrt3 / state.radii[a];
    return std::llround(1.1 * (grown - state.volume)) + 16;
  }
};

}  // namespace polylbm::detail
