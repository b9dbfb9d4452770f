#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/lb/bounce_back.hpp>
#include <polylbm/lb/equilibrium.hpp>
#include <polylbm/lb/fluid_cell.hpp>
#include <polylbm/lb/shear.hpp>

#include <cmath>

namespace polylbm::detail {

/// What a cell has sent, plus `sign` times f^eq(ρ, u + jump) − f^eq(ρ, u), with the ρ and u of its collision.
template <in_flight_view View>
POLYLBM_HOST_DEVICE distribution<stencil_of<View>, real_of<View>> sent_with_kick(
    const lattice_view<View>& lattice, cell at, int flow, double jump, real_of<View> sign) {
  using S = stencil_of<View>;
  using Real = real_of<View>;
  const auto sent = load_sent(lattice.populations, at);
  const Real density = static_cast<Real>(lattice.populations.reference_density()) + zeroth_moment(sent);
  const vec<Real> force = convert<Real>(fluid_cell<View>(lattice, at).force(force_kind::applied));
  const auto change = generate<vec<Real>>([&](int a) { return a == flow ? jump : 0; });
  const vec<Real> midway = first_moment(sent) - Real{0.5} * force + density / 2 * change;  // ρ (u + jump/2)
  const expansion<S, Real> kick{0, density * change, symmetric_product(change, midway),
                                elementwise_product(change, Real{2} * midway)};
  return generate<distribution<S, Real>>([&](int i) { return sent[i] + sign * (kick.even(i) + kick.odd(i)); });
}

/// Isotropy makes every axis alike, and at most a third of the directions cross a plane one way.
template <stencil S>
inline constexpr int most_crossing = directions<S> / 3;

/// Both passes run over the box with its normal cut down to two rows: 0 stands for the lowest, 1 for the
/// highest.
template <in_flight_view View>
struct shear_pass {
  using S = stencil_of<View>;
  using Real = real_of<View>;

  lattice_view<View> lattice;
  field_view<Real, most_crossing<S>> scratch;

  [[nodiscard]] POLYLBM_HOST_DEVICE int normal() const { return lattice.shear.plane.normal; }
  [[nodiscard]] POLYLBM_HOST_DEVICE int flow() const { return lattice.shear.plane.flow; }
  [[nodiscard]] POLYLBM_HOST_DEVICE int outward(const cell& face) const { return 2 * face[normal()] - 1; }
  [[nodiscard]] POLYLBM_HOST_DEVICE cell in_box(const cell& face) const {
    return replaced(face, normal(), face[normal()] * (lattice.populations.cells().size()[normal()] - 1));
  }
};

/// Saves what leaves through the plane, as the image that it enters sees it.
template <in_flight_view View>
struct gather_plane : shear_pass<View> {
  POLYLBM_FLATTEN POLYLBM_HOST_DEVICE void operator()(const cell face) const {
    const int out = this->outward(face);
    const auto kicked = sent_with_kick(this->lattice, this->in_box(face), this->flow(),
                                       -out * shear_of(this->lattice).velocity, 1);
    int k = 0;
    for_each_direction<stencil_of<View>>([&](int i) {
      const cell c = velocity_of<stencil_of<View>>(i);
      if (c[this->normal()] == out) this->scratch(face, k++) = kicked[i];
    });
  }
};

/// Replaces what entered through the plane by the shifted image's: g(x, −1) = g(x + s, top) and g(x, top + 1) =
/// g(x − s, 0), interpolated linearly.
template <in_flight_view View>
struct scatter_plane : shear_pass<View> {
  POLYLBM_FLATTEN POLYLBM_HOST_DEVICE void operator()(const cell face) const {
    const box& faces = this->scratch.cells();
    const int flow = this->flow();
    const int normal = this->normal();
    const int in = -this->outward(face);
    const double shift = in * shear_of(this->lattice).offset;
    const double whole = std::floor(shift);
    const auto fraction = static_cast<real_of<View>>(shift - whole);
    const cell opposite = replaced(face, flow, fold(face[flow] + whole, faces.size()[flow]).index);
    int k = 0;
    for_each_direction<stencil_of<View>>([&](int i) {
      const cell c = velocity_of<stencil_of<View>>(i);
      if (c[normal] != in) return;
      const cell from = neighbour(faces, opposite, -c);  // the two rows are each other's neighbours
      const real_of<View> near = this->scratch(from, k);
      const real_of<View> far = this->scratch(neighbour(faces, from, replaced({}, flow, 1)), k++);
      this->lattice.populations.received(this->in_box(face), i) =
          codec_of<View>::store(near + fraction * (far - near));
    });
  }
};

}  // namespace polylbm::detail
