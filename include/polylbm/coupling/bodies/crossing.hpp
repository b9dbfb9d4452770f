#pragma once

// Links across the shear plane. Each ends between two cells, and is shared between them as the shear's
// interpolation shares a population. A share that meets a body bounces, in the frame of the cell that sent it.

#include <polylbm/core/config.hpp>
#include <polylbm/coupling/bodies/covering.hpp>
#include <polylbm/coupling/bodies/links.hpp>
#include <polylbm/lb/shear/kernels.hpp>

#include <concepts>

namespace polylbm::detail {

/// The two rows at the plane, as `cover_map::at_plane` numbers them.
struct plane_rows {
  box whole;
  shear_plane plane;

  [[nodiscard]] POLYLBM_HOST_DEVICE box faces() const { return rows_at_plane(whole, plane.normal); }
  [[nodiscard]] POLYLBM_HOST_DEVICE int outward(cell face) const { return face[plane.normal] == 0 ? -1 : 1; }

  [[nodiscard]] POLYLBM_HOST_DEVICE cell in_box(cell face) const {
    return replaced(face, plane.normal, face[plane.normal] == 0 ? 0 : whole.upper[plane.normal] - 1);
  }

  /// Takes a cell of the two rows in any periodic image.
  [[nodiscard]] POLYLBM_HOST_DEVICE cell face_of(cell at) const {
    const cell inside = wrapped(whole, at);
    return replaced(inside, plane.normal, inside[plane.normal] == 0 ? 0 : 1);
  }

  /// Calls `visit(local, face)` for this lane's share of the cells in these rows that a body may hold.
  template <std::invocable<cell, cell> Visit>
  POLYLBM_HOST_DEVICE void for_each_in(const body_batch& batch, const body_window& window, batch_lane own,
                                       Visit visit) const {
    if (!window.crosses_plane()) return;
    const box core = batch.plan.core();
    const box cells = intersection(core, {replaced(core.lower, plane.normal, window.split() - 1),
                                          replaced(core.upper, plane.normal, window.split() + 1)});
    batch.share(own, static_cast<int>(cells.volume()), [&](int k) {
      const cell local = cell_in_memory(cells, k);
      visit(local, face_of(window.at(local)));
    });
  }
};

/// Each rank maps the whole of both rows, since the cells across from its own may be any rank's.
struct bid_at_plane {
  body_arrays all;
  plane_rows rows;
  raw_view<body_number, true> at_plane;

  POLYLBM_HOST_DEVICE void operator()(int number, batch_lane own) const {
    const body_batch batch = all.batches[number];
    const body_window& window = all.windows[batch.body];
    rows.for_each_in(batch, window, own, [&](cell local, cell face) {
      if (all.placed[batch.body].holds(window.point(local).lever)) atomic_raise(at_plane(face), batch.body + 1);
    });
  }
};

/// What a cell has sent across the plane, kept from before the shear's pass replaces it.
template <std::floating_point Real>
struct sent_across {
  Real value;
  Real kick;
};

template <in_flight_view View>
struct plane_links {
  using S = stencil_of<View>;
  using Real = real_of<View>;

  lattice_view<View> lattice;
  plane_rows rows;
  box own_faces;
  sent_across<Real>* kept;

  [[nodiscard]] POLYLBM_HOST_DEVICE sent_across<Real>& sent(cell face, int i) const {
    return kept[memory_index(own_faces, face) * directions<S> + i];
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE body_number body_at(cell face) const {
    return lattice.walls.cover.at_plane(face);
  }

  /// Calls `visit(other, share, aside)` for the two cells that a step across the plane leads to. Each lies
  /// `aside` of the step's end, along the flow.
  template <std::invocable<cell, Real, double> Visit>
  POLYLBM_HOST_DEVICE void for_each_end(cell face, cell step, Visit visit) const {
    if (step[rows.plane.normal] != rows.outward(face)) return;
    const cells_across ends(rows.faces(), rows.plane, shear_of(lattice).offset, face, step);
    for (int k = 0; k < 2; ++k) visit(ends.cells[k], static_cast<Real>(ends.shares[k]), k - ends.shares[1]);
  }

  /// Calls `visit(start, link, share)` for the links into a body from this rank's fluid cells.
  template <std::invocable<cell, body_link<Real>, Real> Visit>
  POLYLBM_HOST_DEVICE void for_each_into(const body_arrays& all, int number, batch_lane own,
                                         Visit visit) const {
    const body_batch batch = all.batches[number];
    const placed_body& body = all.placed[batch.body];
    rows.for_each_in(batch, all.windows[batch.body], own, [&](cell /*local*/, cell end) {
      for (int i = 0; i < directions<S> && body_at(end) == batch.body + 1U; ++i) {
        for_each_end(end, -velocity_of<S>(i), [&](cell start, Real share, double aside) {
          if (own_faces.contains(start) && body_at(start) == no_body)
            visit(start, link_of(body, start, i, -aside), share);
        });
      }
    });
  }

  /// Only if a share acts halfway between its two cells does a uniform pressure give no torque.
  [[nodiscard]] POLYLBM_HOST_DEVICE body_link<Real> link_of(const placed_body& body, cell start, int i,
                                                            double aside) const {
    const image_point point = body.find(rows.in_box(start));
    return body_link<Real>::template of<S>(body, i,
                                           {point.lever + along_axis(rows.plane.flow, aside / 2), point.image});
  }
};

template <in_flight_view View>
struct keep_sent_across : plane_links<View> {
  POLYLBM_HOST_DEVICE void operator()(cell face) const {
    const cell at = this->rows.in_box(face);
    const int out = this->rows.outward(face);
    kick_leaving(this->lattice, at, this->rows.plane, out, -out * shear_of(this->lattice).velocity, 1,
                 [&](int i, real_of<View> kicked) {
                   const real_of<View> value = this->lattice.populations.sent(at, i);
                   this->sent(face, i) = {value, kicked - value};
                 });
  }
};

/// A cell's kicks carry no mass, and momentum only along the flow. So that this stays so, the body takes those
/// of the shares that it stops.
template <in_flight_view View>
struct sum_plane_links : plane_links<View> {
  using Real = real_of<View>;

  static constexpr int resident = 3;

  body_arrays all;

  POLYLBM_HOST_DEVICE flat_sums<Real> operator()(int number, batch_lane own) const {
    drag_sums<Real> sums{};
    this->for_each_into(all, number, own, [&](cell start, const body_link<Real>& link, Real share) {
      const auto [value, kick] = this->sent(start, link.i);
      sums.add_link(link.arm(), weight_of<stencil_of<View>, Real>(link.i), value, link.pushed, share);
      const cell across = replaced(velocity_of<stencil_of<View>>(link.i), this->rows.plane.flow, 0);
      sums.add_exchange(joined(share * kick * to_vec<Real>(across), {}), share * kick);
    });
    return std::bit_cast<flat_sums<Real>>(sums);
  }

  POLYLBM_HOST_DEVICE void finish(int number, const flat_sums<Real>& sums) const {
    if (all.windows[all.batches[number].body].crosses_plane()) add_sums(all.sums_of(number).links, sums);
  }
};

/// Two bodies may share a link, so this pass goes by the fluid's cells.
template <in_flight_view View>
struct bounce_plane_links : plane_links<View> {
  using S = stencil_of<View>;
  using Real = real_of<View>;

  POLYLBM_HOST_DEVICE void operator()(cell face) const {
    const View& populations = this->lattice.populations;
    const cell at = this->rows.in_box(face);
    for (int i = 0; i < directions<S> && this->body_at(face) == no_body; ++i) {
      this->for_each_end(face, velocity_of<S>(i), [&](cell end, Real share, double aside) {
        if (this->body_at(end) == no_body) return;
        const placed_body& body = this->lattice.walls.cover.placed[this->body_at(end) - 1];
        const Real back =
            body_bounce<S, Real>(body)(this->link_of(body, face, i, aside), this->sent(face, i).value);
        populations.replace_received(at, opposite_of<S>(i),
                                     populations.received(at, opposite_of<S>(i)) + share * back);
      });
    }
  }
};

/// Their Σ r F, for the stress.
template <in_flight_view View>
struct plane_link_moment : plane_links<View> {
  using Real = real_of<View>;

  body_arrays all;

  POLYLBM_HOST_DEVICE symmetric3 operator()(int number, batch_lane own) const {
    const body_bounce<stencil_of<View>, Real> bounce(all.placed[all.batches[number].body]);
    symmetric3 moment{};
    this->for_each_into(all, number, own, [&](cell start, const body_link<Real>& link, Real share) {
      const Real sent = this->sent(start, link.i).value;
      moment = moment + outer(convert<double>(share * (sent + bounce(link, sent)) * link.direction),
                              convert<double>(link.lever));
    });
    return moment;
  }

  POLYLBM_HOST_DEVICE void finish(int number, const symmetric3& moment) const {
    all.sums_of(number).virial = all.sums_of(number).virial - moment;
  }
};

}  // namespace polylbm::detail
