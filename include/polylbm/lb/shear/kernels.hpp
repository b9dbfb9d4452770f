#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/lb/fluid_cell.hpp>
#include <polylbm/physics/fluid/equilibrium.hpp>
#include <polylbm/physics/fluid/shear.hpp>

#include <concepts>

namespace polylbm::detail {

/// Calls `leave(i, f)` for each direction that leaves the cell `outward` along the normal. f is what the cell
/// has sent, plus `sign` times the kick for this jump along the flow.
template <in_flight_view View, std::invocable<int, real_of<View>> Leave>
POLYLBM_HOST_DEVICE void kick_leaving(const lattice_view<View>& lattice, cell at, shear_plane plane,
                                      int outward, double jump, real_of<View> sign, Leave leave) {
  using S = stencil_of<View>;
  using Real = real_of<View>;
  const auto sent = all_sent(lattice.populations, at);
  const expansion<S, Real> kick =
      galilean_kick(sent, static_cast<Real>(lattice.populations.reference_density()),
                    convert<Real>(fluid_cell<View>(lattice, at).force(force_kind::applied)), plane.flow, jump);
  for_each_direction<S>([&](int i) {
    const cell c = velocity_of<S>(i);
    if (c[plane.normal] == outward) leave(i, sent[i] + sign * (kick.even(i) + kick.odd(i)));
  });
}

/// Isotropy makes every axis alike, and at most a third of the directions cross a plane one way.
template <stencil S>
inline constexpr int most_crossing = directions<S> / 3;

/// Both kernels run over the box with its normal cut down to two rows: 0 stands for the lowest, 1 for the
/// highest.
template <in_flight_view View, int Normal>
struct plane_kernel {
  using S = stencil_of<View>;
  using Real = real_of<View>;

  lattice_view<View> lattice;
  box faces;  ///< of the scratch, around which neighbours wrap
  raw_view<Real, true> scratch;
  box rows;       ///< the same two rows of the whole box
  bool is_moved;  ///< whether the scratch holds the shift's whole cells already

  [[nodiscard]] POLYLBM_HOST_DEVICE int flow() const { return lattice.shear.plane.flow; }
  [[nodiscard]] POLYLBM_HOST_DEVICE int outward(const cell& face) const { return 2 * face[Normal] - 1; }
  [[nodiscard]] POLYLBM_HOST_DEVICE cell in_box(const cell& face) const {
    const box& own = lattice.populations.cells();
    return replaced(face, Normal, own.lower[Normal] + face[Normal] * (own.size()[Normal] - 1));
  }
};

/// Saves what leaves through the plane, as the image that it enters sees it.
template <in_flight_view View, int Normal>
struct gather_plane : plane_kernel<View, Normal> {
  POLYLBM_HOST_DEVICE void operator()(const cell face) const {
    const int out = this->outward(face);
    int k = 0;
    kick_leaving(this->lattice, this->in_box(face), {this->flow(), Normal}, out,
                 -out * shear_of(this->lattice).velocity, 1,
                 [&](int /*i*/, real_of<View> kicked) { this->scratch(face, k++) = kicked; });
  }
};

/// Replaces what entered through the plane by the shifted image's: g(x, −1) = g(x + s, top) and g(x, top + 1) =
/// g(x − s, 0), interpolated linearly.
template <in_flight_view View, int Normal>
struct scatter_plane : plane_kernel<View, Normal> {
  POLYLBM_HOST_DEVICE void operator()(const cell face) const {
    const int flow = this->flow();
    const int in = -this->outward(face);
    const int length = this->rows.size()[flow];
    const double offset = shear_of(this->lattice).offset;
    const row_shift shift(in * offset, length);
    const int moved = face[flow] + (this->is_moved ? 0 : shift.cells);
    const cell opposite = replaced(face, flow, moved < length ? moved : moved - length);
    const cell next = neighbour(this->faces, opposite, replaced({}, flow, 1));
    const raw_view<body_number, true>& covered = this->lattice.walls.cover.at_plane;
    int k = 0;
    for_each_direction<stencil_of<View>>([&](int i) {
      const cell c = velocity_of<stencil_of<View>>(i);
      if (c[Normal] != in) return;
      // The two rows are each other's neighbours.
      real_of<View> near = this->scratch(neighbour(this->faces, opposite, -c), k);
      real_of<View> far = this->scratch(neighbour(this->faces, next, -c), k++);
      if (covered.data != nullptr && covered(face) == no_body) {  // a body's pass adds its share
        const cells_across from(this->rows, {flow, Normal}, offset, face, -c);
        if (covered(from.cells[0]) != no_body) near = 0;
        if (covered(from.cells[1]) != no_body) far = 0;
      }
      this->lattice.populations.replace_received(this->in_box(face), i, shift.between(near, far));
    });
  }
};

}  // namespace polylbm::detail
