#pragma once

#include <polylbm/grid/domain.hpp>
#include <polylbm/grid/exchange.hpp>
#include <polylbm/stencil/stencil.hpp>
#include <polylbm/storage/moments/view.hpp>
#include <polylbm/storage/streaming_route.hpp>

namespace polylbm::detail {

/// What the held cells have sent, at the cells where it arrives.
template <stencil S, std::floating_point Real>
struct leaving_rank {
  held_view<S, Real> held;
  box stored;

  POLYLBM_HOST_DEVICE Real& operator()(cell at, int i) const {
    return held.sent(held.slot_of(neighbour(stored, at, -velocity_of<S>(i))), i);
  }
};

template <stencil S, std::floating_point Real>
struct entering_rank {
  held_view<S, Real> held;

  POLYLBM_HOST_DEVICE Real& operator()(cell at, int i) const { return held.received(held.slot_of(at), i); }
};

/// The sweep wraps around the rank's own cells. This replaces what wrapped by what the neighbours have sent.
template <stencil S, precision P, backend Backend>
class moment_halo {
  using Real = compute_t<P>;

 public:
  moment_halo(Backend backend, const domain& parts) : exchange_(backend, parts.ranks()) {
    exchange_.follow(plan_streaming<S>(parts, [](int /*i*/) { return cell{}; }));
  }

  void send(const moment_view<S, P>& swept) { exchange_.start(leaving_rank<S, Real>{swept.held, swept.outer}); }
  void receive(const moment_view<S, P>& swept) { exchange_.finish(entering_rank<S, Real>{swept.held}); }

 private:
  exchange<Real, Backend> exchange_;
};

}  // namespace polylbm::detail
