#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/ek/boundaries/boundaries.hpp>
#include <polylbm/ek/species/list.hpp>
#include <polylbm/ek/species/view.hpp>

#include <concepts>
#include <cstdint>
#include <set>

// Boundaries as one species meets them. The sweep sends nothing to or from a closed cell. Fixed fluxes and
// densities are then a pass over a list of the open cells that they act on.

namespace polylbm::detail {

/// While boundaries are laid out, a field holds `vacant` for a free cell, this for a closed one, or a fixed
/// density.
inline constexpr double closed_role = -1;

template <native_real Real>
struct start_role {
  field_view<Real> roles;
  obstacles standing;
  bool blocked_by_walls;
  bool minds_solids;

  POLYLBM_HOST_DEVICE void operator()(cell at) const {
    const bool closes =
        minds_solids ? standing.closes(at, blocked_by_walls)
                     : blocked_by_walls && standing.any(at, obstacles::of_fluid) == obstacles::fluid_wall;
    roles(at) = closes ? static_cast<Real>(closed_role) : vacant<Real>;
  }
};

/// A cell that closes loses what it held, and one that opens is empty.
template <native_real Real>
struct apply_role {
  grid numbers;
  field_view<const Real> roles;
  amounts<Real> values;

  POLYLBM_HOST_DEVICE void operator()(cell at) const {
    const int index = numbers.index(at);
    const bool closes = roles(at) == closed_role;
    if (closes != values.closed(index)) values.write(index, closes ? vacant<Real> : 0);
  }
};

template <native_real Real>
struct write_density {
  grid numbers;
  amounts<Real> values;
  prescribed density;
  const Real* room;

  POLYLBM_HOST_DEVICE void operator()(patch_cell here) const {
    const int index = numbers.index(here.at);
    values.write(index, density(here)[0] * fraction_at(room, index));
  }
};

/// A cell loses the ions of the part that closes.
template <native_real Real>
struct lose_room {
  const Real* before;
  const Real* room;
  amounts<Real> values;

  POLYLBM_HOST_DEVICE void operator()(const neighbourhood& around) const {
    const double kept = double{fraction_at(room, around.here)} / fraction_at(before, around.here);
    if (kept < 1 && !values.closed(around.here)) values.write(around.here, kept * values.read(around.here));
  }
};

template <any_link_law Law>
struct find_edge {
  using Real = law_real<Law>;

  Law law;
  species_view<Real> view;
  grid numbers;
  field_view<const Real> roles;

  POLYLBM_HOST_DEVICE edge_cell<Real> operator()(cell at) const {
    if (view.closed(at)) return {};
    edge_cell<Real> found{numbers.index(at), roles(at)};
    if (view.fixed_flux) {
      const auto sum = [&](auto flux) {
        return sum_links<typename Law::links_type>(numbers.stored(), at, flux);
      };
      found.gain = sum([&](cell owner, int k) { return species_link(law, view, owner, k).fixed(); }).gain.value;
      found.push =
          sum([&](cell owner, int k) { return species_link(law, view, owner, k).fixed_push(); }).vector();
    }
    const bool pushes = found.push[0] != 0 || found.push[1] != 0 || found.push[2] != 0;
    return found.held != vacant<Real> || found.gain != 0 || pushes ? found : edge_cell<Real>{};
  }
};

template <native_real Real>
struct apply_edge {
  const edge_cell<Real>* edges;
  amounts<Real> values;
  const Real* room;
  vec<Real*, 6> force;
  bool feeds;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t k) const {
    const edge_cell<Real> edge = edges[k];
    if (feeds) {
      values.add(edge.index, edge.gain);
      unrolled<3>([&](int a) {
        if (force[a]) force[a][edge.index] += edge.push[a];
      });
    }
    if (edge.held != vacant<Real>) values.write(edge.index, edge.held * fraction_at(room, edge.index));
  }
};

/// Closes and opens the cells of a species, ghosts too, and leaves each one's role in `roles`. Returns whether
/// the species has any edges.
template <native_real Real, backend Backend>
bool lay_out(Backend backend, const grid& numbers, const boundaries<Real, Backend>& all, species which,
             stored_species<Real, Backend>& own, const field_view<Real>& roles) {
  const box& cells = numbers.stored();
  for_each_cell(backend, cells, start_role<Real>{roles, all.standing(), own.options.blocked_by_walls, true});
  own.fixed_flux = {};
  bool has_edges = false;
  for (const auto& [id, each] : all) {
    if (!each.role.governs(which)) continue;
    const bool holds = each.role.kind == condition_kind::fixed_density;
    has_edges = has_edges || each.role.kind != condition_kind::no_flux;
    each.cells.for_each(paint<Real, 1>{roles, holds ? each.values.view() : prescribed{{closed_role, 0, 0}}});
    if (each.role.kind == condition_kind::fixed_flux && !own.fixed_flux)
      own.fixed_flux = {backend, numbers.part()};
    if (own.fixed_flux && !holds)
      each.cells.for_each(paint<Real, 3>{own.fixed_flux.view(), each.values.view()});
  }
  for_each_cell(backend, cells, apply_role<Real>{numbers, roles, own.values()});
  return has_edges;
}

/// Runs a body on the cells of a window, which may lie in any image of the stored box.
template <std::invocable<cell> Body>
struct on_stored_cell {
  box stored;
  Body body;

  POLYLBM_HOST_DEVICE void operator()(cell image) const { body(wrapped(stored, image)); }
};

template <native_real Real>
struct give_role {
  field_view<Real> roles;
  patch_view cells;
  Real role;
  obstacles spared;  ///< whose open ends keep their role

  POLYLBM_HOST_DEVICE void operator()(cell at) const {
    if (cells.contains(at) && spared.any(at, obstacles::open_end) == 0) roles(at) = role;
  }
};

/// Only closes and opens, and only in a window, so its cost does not grow with the box. `near` are the
/// boundaries that reach into the window.
template <native_real Real, backend Backend>
void lay_out_window(Backend backend, const grid& numbers, const boundaries<Real, Backend>& all,
                    const box& window, const std::set<std::uint64_t>& near, species which,
                    const stored_species<Real, Backend>& own, const field_view<Real>& roles) {
  const auto run = [&]<std::invocable<cell> Body>(const box& cells, const Body& body) {
    for_each_cell(backend, cells, on_stored_cell<Body>{numbers.stored(), body});
  };
  const auto give = [&](const patch<Backend>& cells, Real role, const obstacles& spared = {}) {
    const box& theirs = cells.where().window;
    run(theirs.volume() < window.volume() ? theirs : window,
        give_role<Real>{roles, cells.view(), role, spared});
  };
  run(window, start_role<Real>{roles, all.standing(), own.options.blocked_by_walls, false});
  for (const std::uint64_t id : near) {
    if (const auto& each = all[{id}]; each.role.solid)
      give(each.cells, closed_role, each.role.kind == condition_kind::electrode ? all.standing() : obstacles{});
  }
  for (const std::uint64_t id : near) {
    if (const auto& each = all[{id}]; each.role.governs(which))
      give(each.cells, each.role.kind == condition_kind::fixed_density ? 0 : closed_role);
  }
  run(window, apply_role<Real>{numbers, roles, own.values()});
}

}  // namespace polylbm::detail
