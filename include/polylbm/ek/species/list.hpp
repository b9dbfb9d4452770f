#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/buffer.hpp>
#include <polylbm/backend/neighbourhood.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/ek/species/amounts.hpp>
#include <polylbm/field/planar_array.hpp>
#include <polylbm/physics/ions/cut_cells.hpp>
#include <polylbm/physics/ions/link_law.hpp>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

namespace polylbm {

/// Names a species of one electrolyte. A default handle names none.
struct species {
  int id = 0;

  friend bool operator==(const species&, const species&) = default;
};

/// In lattice units, with charge in units of the elementary one.
struct species_options {
  std::string name{};
  double diffusion = 0;
  double valency = 0;
  double density = 0;            ///< particles in each cell, at the start
  bool advection = true;         ///< whether the flow carries it
  bool friction = true;          ///< whether it pushes a coupled fluid
  bool noise = false;            ///< whether it fluctuates
  bool blocked_by_walls = true;  ///< of a coupled fluid
};

namespace detail {

template <native_real Real>
mobility<Real> mobility_of(const species_options& given, double kT) {
  return {.diffusion = static_cast<Real>(given.diffusion),
          .valency_over_kT = static_cast<Real>(given.valency == 0 ? 0 : given.valency / kT),
          .noise_variance = static_cast<Real>(given.noise ? 2 * given.diffusion : 0),
          .push = static_cast<Real>(given.friction ? kT : 0),
          .is_noisy = given.noise && given.diffusion > 0};
}

/// An open cell that a boundary acts on after each sweep.
template <native_real Real>
struct edge_cell {
  int index = -1;
  Real held = vacant<Real>;  ///< its fixed density, if it has one
  Real gain = 0;             ///< from fixed fluxes
  vec<Real> push{};          ///< their friction force

  POLYLBM_HOST_DEVICE explicit operator bool() const { return index >= 0; }
};

template <native_real Real, backend Backend>
struct stored_species {
  species_options options;
  planar_array<Real, 1, Backend> density;
  planar_array<Real, 1, Backend> remainder{};
  planar_array<Real, 3, Backend> fixed_flux{};
  buffer<edge_cell<Real>, Backend> edges{};

  [[nodiscard]] amounts<Real> values() const { return {density.plane(), remainder.plane()}; }
};

template <native_real Real>
struct start_density {
  amounts<Real> values;
  double density;
  const Real* room;

  POLYLBM_HOST_DEVICE void operator()(const neighbourhood& around) const {
    values.write(around.here, density * fraction_at(room, around.here));
  }
};

/// The species of an electrolyte, in the order of adding.
template <native_real Real, backend Backend>
class species_list {
 public:
  using entry = stored_species<Real, Backend>;

  [[nodiscard]] entry make(Backend backend, const grid& numbers, const species_options& options,
                           const Real* room) const {
    if (options.name.empty()) fail("the species has no name; give it one");
    if (std::ranges::any_of(entries_, [&](const entry& each) { return each.options.name == options.name; }))
      fail("there is a species named '", options.name, "' already; each needs its own name");
    entry added{options, {backend, numbers.part()}};
    if (keeps_remainder<Real>) added.remainder = {backend, numbers.part()};
    sweep_grid(backend, numbers, start_density<Real>{added.values(), options.density, room});
    return added;
  }

  species add(entry made) {
    entries_.push_back(std::move(made));
    return {size()};
  }

  [[nodiscard]] POLYLBM_OUT_OF_LINE const entry& operator[](species handle) const {
    if (handle.id < 1 || handle.id > size())
      fail("species ", handle.id, " is unknown; use a handle that add_species of this electrolyte returned");
    return entries_[handle.id - 1];
  }

  [[nodiscard]] species handle_of(const entry& own) const {
    return {static_cast<int>(&own - entries_.data()) + 1};
  }

  [[nodiscard]] int size() const { return static_cast<int>(entries_.size()); }
  [[nodiscard]] auto begin() { return entries_.begin(); }
  [[nodiscard]] auto end() { return entries_.end(); }
  [[nodiscard]] auto begin() const { return entries_.begin(); }
  [[nodiscard]] auto end() const { return entries_.end(); }

 private:
  std::vector<entry> entries_;
};

}  // namespace detail
}  // namespace polylbm
