#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/field/field_view.hpp>

#include <concepts>
#include <string_view>

namespace polylbm::kernel {

enum class ghosts { skip, include };

/// Work on the caller's views, as a value that can be copied, stored and run later. It keeps no memory alive.
/// Running it only queues the work on the backend's stream. Disjoint boxes together equal one whole sweep.
template <std::copy_constructible Launch>
class [[nodiscard]] sweep {
 public:
  sweep(const box& cells, const box& stored, const Launch& launch)
      : cells_(cells), stored_(stored), launch_(launch) {}

  /// Over all cells of the view.
  template <backend Backend>
  void operator()(Backend backend, ghosts reach = ghosts::skip) const {
    (*this)(backend, stored_, reach);
  }

  /// Over the part of a global box that the view holds, which may be none.
  template <backend Backend>
  void operator()(Backend backend, const box& region, ghosts reach = ghosts::skip) const {
    detail::require_ordered(region);
    const box held = detail::intersection(region, reach == ghosts::include ? stored_ : cells_);
    if (!held.empty()) launch_(backend, held);
  }

 private:
  box cells_;
  box stored_;
  Launch launch_;
};

}  // namespace polylbm::kernel

namespace polylbm::detail {

template <std::invocable<cell> Body>
struct launch_cells {
  Body body;

  template <backend Backend>
  void operator()(Backend backend, const box& region) const {
    for_each_cell(backend, region, body);
  }
};

template <std::invocable<cell> Body>
auto cell_sweep(const box& cells, const box& stored, const Body& body) {
  return kernel::sweep(cells, stored, launch_cells<Body>{body});
}

template <plain_data T, int Components>
void require_view(std::string_view name, const field_view<T, Components>& view, const box& needed) {
  if (!view) fail("the view of the ", name, " is empty; it must be made from the caller's array");
  if (intersection(needed, view.stored()) != needed)
    fail("the view of the ", name, " holds ", view.stored(), "; it must cover ", needed);
}

/// For an optional view. Shrinks `reachable` to the ghosts that it has too.
template <plain_data T, int Components>
void require_cover(std::string_view name, const field_view<T, Components>& view, const box& cells,
                   box& reachable) {
  if (!view) return;
  require_view(name, view, cells);
  reachable = intersection(reachable, view.stored());
}

}  // namespace polylbm::detail
