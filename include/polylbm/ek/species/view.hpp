#pragma once

#include <polylbm/core/config.hpp>
#include <polylbm/ek/boundaries/conditions.hpp>
#include <polylbm/ek/transport/closed_faces.hpp>
#include <polylbm/field/field_view.hpp>
#include <polylbm/grid/shear_window.hpp>
#include <polylbm/physics/ions/cell_links.hpp>
#include <polylbm/physics/ions/link_noise.hpp>

#include <concepts>
#include <cstdint>
#include <type_traits>

// One link at a time, on strided views: for the quantities, the boundaries and the kernel level.

namespace polylbm::detail {

/// One species and the fields that move it. An empty view is zero. Neighbours wrap around the density's stored
/// box, so an axis is periodic unless it has ghosts.
template <native_real Real>
struct species_view {
  field_view<const Real> density{};
  field_view<const Real> potential{};
  field_view<const Real, 3> velocity{};
  field_view<const std::uint8_t> closed_mask{};  ///< without it, closed cells have a `vacant` density
  field_view<const Real, 3> fixed_flux{};        ///< in the closed cells
  mobility<Real> mover{};
  link_noise noise{};
  field_view<const Real> room{};  ///< if the walls are fitted
  window_view<Real> shear{};      ///< with the potential, the velocity, the room and then all densities
  int number = 0;                 ///< among those densities
  closed_faces faces{};

  static constexpr int planes_before_densities = 5;

  [[nodiscard]] POLYLBM_HOST_DEVICE cell next(cell at, cell step) const {
    return neighbour(density.stored(), at, step);
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE bool closed(cell at) const {
    return closed_mask ? closed_mask(at) != 0 : density(at) == vacant<Real>;
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE link_end<Real> end(cell at) const {
    return {density(at), potential ? potential(at) : 0,
            velocity ? load_vec<Real, 3>(velocity, at) : vec<Real>{}};
  }

  /// What a sweep reads at a cell that has not been wrapped.
  [[nodiscard]] POLYLBM_OUT_OF_LINE POLYLBM_HOST_DEVICE Real input(int which, cell unwrapped) const {
    if (which >= density_input && faces.is_beyond(unwrapped)) return vacant<Real>;
    const cell at = density.stored().contains(unwrapped) ? unwrapped : wrapped(density.stored(), unwrapped);
    if (which == potential_input) return potential ? potential(at) : 0;
    if (which < density_input) return velocity ? velocity(at, which - velocity_input) : 0;
    return which == density_input ? density(at) : room(at);
  }

  /// At a cell of the rows at the shear plane.
  [[nodiscard]] POLYLBM_HOST_DEVICE link_end<Real> end_in_rows(cell at) const {
    return {shear.values(at, planes_before_densities + number),
            potential ? shear.values(at, potential_input) : 0,
            generate<vec<Real>>([&](int a) { return velocity ? shear.values(at, velocity_input + a) : 0; })};
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE Real room_in_rows(cell at) const {
    return shear.values(at, planes_before_densities - 1);
  }

  /// The random number of a cell's link k, which takes `step`. The cell may be a ghost.
  [[nodiscard]] POLYLBM_HOST_DEVICE Real draw(cell at, int k, cell step) const {
    const random_words block = noise.block(wrapped(noise.periodic, at), link_noise::corner_of(step));
    return link_noise::number<Real>(block[k / 4], k);
  }
};

/// The parts of link k of one cell, in a box that is neither fitted nor sheared.
template <any_link_law Law>
class species_link {
  using Real = law_real<Law>;

 public:
  POLYLBM_HOST_DEVICE species_link(const Law& law, const species_view<Real>& species, cell at, int k)
      : law_(law), species_(species), from_(at), to_(species.next(at, law_step<Law>(k))), k_(k) {}

  [[nodiscard]] POLYLBM_HOST_DEVICE bool open() const {
    return !species_.closed(from_) && !species_.closed(to_);
  }

  /// What a boundary sends over a link that is not open. Nothing moves inside the boundary.
  [[nodiscard]] POLYLBM_HOST_DEVICE Real fixed() const {
    if (!species_.fixed_flux || species_.closed(from_) == species_.closed(to_)) return 0;
    return Law::share_of(k_, load_vec<Real, 3>(species_.fixed_flux, species_.closed(from_) ? from_ : to_));
  }

  /// Diffusion, migration and noise. `draw()` gives the random number.
  template <std::invocable Draw>
  [[nodiscard]] POLYLBM_HOST_DEVICE Real diffusive(Draw draw) const {
    const Real quiet = species_.mover.diffusion * drift();
    if (species_.mover.noise_variance == 0) return quiet;
    return quiet + Law::noise(k_, species_.mover, species_.density(from_) + species_.density(to_), draw());
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE Real advective() const {
    return Law::advection(k_, species_.end(from_), species_.end(to_));
  }

  /// The friction force is the flux vector of these: kT/D times the flux, without noise and advection.
  [[nodiscard]] POLYLBM_HOST_DEVICE Real push() const {
    return open() ? species_.mover.push * drift() : fixed_push();
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE Real fixed_push() const {
    return species_.mover.diffusion > 0 ? species_.mover.push * fixed() / species_.mover.diffusion : 0;
  }

 private:
  [[nodiscard]] POLYLBM_HOST_DEVICE Real drift() const {
    return Law::weight(k_) * law_.drift(k_, species_.mover, species_.end(from_), species_.end(to_));
  }

  const Law& law_;
  const species_view<Real>& species_;
  cell from_;
  cell to_;
  int k_;
};

/// Adds up `flux(owner, k)` over the links that touch a cell. Their owners wrap around `stored`.
template <link_stencil Links, std::invocable<cell, int> Flux,
          class Real = std::invoke_result_t<Flux, cell, int>>
POLYLBM_HOST_DEVICE link_sums<Real> sum_links(const box& stored, cell at, Flux flux) {
  link_sums<Real> sums;
  for (int k = 0; k < links<Links>; ++k) {
    const cell step = link_of<Links>(k);
    sums.add(step, 1, flux(neighbour(stored, at, -step), k), flux(at, k));
  }
  return sums;
}

}  // namespace polylbm::detail
