#pragma once

// One pass sums over a body's links, and once the bodies' motions are known a second one bounces them.
//
// Between a covered cell and a wall or another body, what has streamed stays as it is, and counts as exchanged.
// That carries the pressure over the part of a surface that has no fluid before it.

#include <polylbm/core/config.hpp>
#include <polylbm/coupling/bodies/link_list.hpp>
#include <polylbm/coupling/bodies/window.hpp>
#include <polylbm/physics/bodies/rigid.hpp>
#include <polylbm/physics/fluid/bounce_back.hpp>
#include <polylbm/storage/view.hpp>

#include <bit>
#include <concepts>

namespace polylbm::detail {

template <stencil S, std::floating_point Real>
struct velocity_table {
  vec<Real> velocity[directions<S>]{};

  constexpr velocity_table() {
    for (int i = 0; i < directions<S>; ++i) velocity[i] = to_vec<Real>(listed_velocity<S>(i));
  }
};

/// A link into a body, along direction i.
template <std::floating_point Real>
struct body_link {
  int i;
  vec<Real> direction;
  vec<Real> lever;  ///< of its middle
  Real pushed;      ///< 6wρ times the speed along it that the surface has beyond the body's motion

  /// `start` is where the link's first cell lies.
  template <stencil S>
  POLYLBM_HOST_DEVICE static body_link of(const placed_body& body, int i, const image_point& start) {
    const vec<Real>& c = constants<velocity_table<S, Real>>().velocity[i];
    body_link link{i, c, convert<Real>(start.lever) + Real{0.5} * c, 0};
    if (start.image != 0 || body.swims()) {
      const double speed = speed_along<S>(i, body.slip({convert<double>(link.lever), start.image}));
      link.pushed = static_cast<Real>(-body.density * pushed_volume(weight_of<S>(i), speed));
    }
    return link;
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE vec<Real, 6> arm() const { return arm_of(direction, lever); }
};

/// How a body returns its links in this step.
template <stencil S, std::floating_point Real>
struct body_bounce {
  vec<Real, 6> motion;
  Real density;
  Real returned;

  POLYLBM_HOST_DEVICE explicit body_bounce(const placed_body& body)
      : motion(convert<Real>(body.motion)),
        density(static_cast<Real>(body.density)),
        returned(static_cast<Real>(body.returned)) {}

  POLYLBM_HOST_DEVICE Real operator()(const body_link<Real>& link, Real sent) const {
    return bounced<S>(link.i, sent, density, dot(link.arm(), motion)) +
           (weight_of<S, Real>(link.i) * returned - link.pushed);
  }
};

/// What the passes over the listed links share.
template <locates_links View>
struct link_walk {
  using S = stencil_of<View>;
  using Real = real_of<View>;
  using packed = packed_link<dimensions<S>>;

  body_arrays all;
  body_link_list list;
  View populations;
  Real* kept;  ///< what the pool's links have brought, which is cheaper to read again here

  /// Calls `from_fluid(link, place, kept)` and `from_solid(i, end)` for this lane's links. They miss the cache,
  /// so a CPU finds each place well before it uses it.
  template <std::invocable<body_link<Real>, link_place, Real&> FromFluid, std::invocable<int, cell> FromSolid>
  POLYLBM_HOST_DEVICE void for_each(int number, batch_lane own, FromFluid from_fluid,
                                    FromSolid from_solid) const {
    const link_span span = list.spans[number];
    at_hand<body_window> window = all.windows[all.batches[number].body];
    at_hand<placed_body> body = all.placed[all.batches[number].body];
    at_hand<View> view = populations;
    const auto place_of = [&](int k) {
      const packed link{span.links[k]};
      return view.locate(window.at(link.local()), link.direction());
    };
    const auto take = [&](int k, link_place place) {
      const packed link{span.links[k]};
      from_fluid(body_link<Real>::template of<S>(body, link.direction(), window.point(link.local())), place,
                 kept[span.links - list.pool + k]);
    };
#ifdef __CUDA_ARCH__
    for (int k = own.lane; k < span.counts[0]; k += own.lanes) take(k, place_of(k));
#else
    constexpr int ahead = 32;
    link_place places[ahead];
    for (int k = 0; k < span.counts[0] + ahead; ++k) {
      if (k >= ahead) take(k - ahead, places[k % ahead]);
      if (k < span.counts[0]) view.fetch_ahead(places[k % ahead] = place_of(k));
    }
#endif
    for (int k = own.lane; k < span.counts[1]; k += own.lanes) {
      const packed link{span.links[span.counts[0] + k]};
      from_solid(link.direction(), link.local());
    }
  }
};

/// Claims the cells of a body's links, for a storage that keeps only the links that it is asked for.
template <locates_links View>
struct claim_body_links : link_walk<View> {
  POLYLBM_FLATTEN POLYLBM_HOST_DEVICE void operator()(int number, batch_lane own) const {
    const link_span span = this->list.spans[number];
    at_hand<body_window> window = this->all.windows[this->all.batches[number].body];
    for (int k = own.lane; k < span.counts[0] + span.counts[1]; k += own.lanes)
      this->populations.claim(window.at(typename link_walk<View>::packed{span.links[k]}.local()));
  }
};

/// Link sums as numbers that a backend can add.
template <std::floating_point Real>
using flat_sums = vec<Real, sizeof(drag_sums<Real>) / sizeof(Real)>;

template <std::floating_point Real>
POLYLBM_HOST_DEVICE void add_sums(drag_sums<double>& sums, const flat_sums<Real>& more) {
  sums = std::bit_cast<drag_sums<double>>(std::bit_cast<flat_sums<double>>(sums) + convert<double>(more));
}

/// What a covered cell has exchanged along a link with a cell that is not fluid.
template <in_flight_view View>
struct solid_exchange {
  using S = stencil_of<View>;
  using Real = real_of<View>;

  vec<Real> force;
  vec<Real> lever;
  Real mass;

  POLYLBM_HOST_DEVICE solid_exchange(const View& populations, const body_window& window, int i, cell end) {
    const Real in = populations.received(window.at(end), i);
    const Real out = populations.sent(window.at(end), opposite_of<S>(i));
    const vec<Real> c = to_vec<Real>(velocity_of<S>(i));
    force = (in + out) * c;
    lever = convert<Real>(window.point(end).lever) - Real{0.5} * c;
    mass = in - out;
  }
};

template <locates_links View>
struct sum_body_links : link_walk<View> {
  using S = stencil_of<View>;
  using Real = real_of<View>;
  using link_walk<View>::all;
  using link_walk<View>::populations;

  static constexpr int resident = sizeof(Real) == 4 ? 5 : 3;

  POLYLBM_FLATTEN POLYLBM_HOST_DEVICE flat_sums<Real> operator()(int number, batch_lane own) const {
    const body_batch batch = all.batches[number];
    const body_window& window = all.windows[batch.body];
    drag_sums<Real> sums{};
    this->for_each(
        number, own,
        [&](const body_link<Real>& link, link_place place, Real& sent) {
          sent = populations.sent(place);
          sums.add_link(link.arm(), weight_of<S, Real>(link.i), sent, link.pushed, 1);
        },
        [&](int i, cell end) {
          const solid_exchange<View> passed(populations, window, i, end);
          sums.add_exchange(arm_of(passed.force, passed.lever), passed.mass);
        });
    return std::bit_cast<flat_sums<Real>>(sums);
  }

  POLYLBM_HOST_DEVICE void finish(int number, const flat_sums<Real>& sums) const {
    add_sums(all.sums_of(number).links, sums);
  }
};

/// Bounces the populations back along a body's links, and returns Σ r F for the stress.
template <locates_links View>
struct bounce_body_links : link_walk<View> {
  using S = stencil_of<View>;
  using Real = real_of<View>;
  using link_walk<View>::all;
  using link_walk<View>::populations;

  static constexpr int resident = sizeof(Real) == 4 ? 8 : 5;

  POLYLBM_FLATTEN POLYLBM_HOST_DEVICE symmetric<Real, 3> operator()(int number, batch_lane own) const {
    const body_batch batch = all.batches[number];
    const body_window& window = all.windows[batch.body];
    const body_bounce<S, Real> bounce(all.placed[batch.body]);
    symmetric<Real, 3> moment{};
    this->for_each(
        number, own,
        [&](const body_link<Real>& link, link_place place, Real sent) {
          const Real back = bounce(link, sent);
          populations.send_back(place, back);
          moment = moment + outer((sent + back) * link.direction, link.lever);
        },
        [&](int i, cell end) {
          const solid_exchange<View> passed(populations, window, i, end);
          moment = moment + outer(passed.force, passed.lever);
        });
    return moment;
  }

  POLYLBM_HOST_DEVICE void finish(int number, const symmetric<Real, 3>& moment) const {
    symmetric3& virial = all.sums_of(number).virial;
    virial = virial - symmetric3{convert<double>(moment)};
  }
};

}  // namespace polylbm::detail
