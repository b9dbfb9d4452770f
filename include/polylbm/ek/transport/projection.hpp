#pragma once

// The passes that apply `physics/ions/excess_volume.hpp` around a step of the species.

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/neighbourhood.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/select.hpp>
#include <polylbm/ek/boundaries/obstacles.hpp>
#include <polylbm/field/planar_array.hpp>
#include <polylbm/grid/ghost_exchange.hpp>
#include <polylbm/grid/shear_window.hpp>
#include <polylbm/physics/ions/excess_volume.hpp>

#include <array>
#include <cstdint>

namespace polylbm::detail {

template <native_real Real>
struct projection_planes {
  Real* excess;
  Real* before;    ///< the excess at the start of the step
  Real* fraction;  ///< negative in an inlet, whose velocity is given
  Real* room;
  vec<Real*> velocity;

  [[nodiscard]] POLYLBM_HOST_DEVICE face_side<Real> still_side(int index) const {
    return {before[index], math::abs(fraction[index]), 0, 0};
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE Real unless_inlet(int index, Real push) const {
    return keep_if(fraction[index] > 0, push);
  }
};

/// An open end has no excess, so it takes up what arrives there.
template <native_real Real>
struct start_projection {
  projection_planes<Real> planes;
  grid numbers;
  obstacles standing;

  POLYLBM_HOST_DEVICE void operator()(cell at) const {
    const int index = numbers.index(at);
    const std::uint8_t bits = standing.any(at, obstacles::of_fluid | obstacles::cut);
    const bool is_wall = bits == obstacles::fluid_wall;
    const Real fraction = is_wall ? 0 : fraction_at(planes.room, index);
    planes.before[index] = is_wall || (bits & obstacles::open_end) != 0 ? 0 : planes.excess[index];
    planes.fraction[index] = (bits & obstacles::inlet) != 0 ? -fraction : fraction;
  }
};

template <native_real Real>
struct push_flow {
  projection_planes<Real> planes;

  POLYLBM_FLATTEN POLYLBM_HOST_DEVICE void operator()(const neighbourhood& around) const {
    const int here = around.here;
    const auto push = [&](int a, int sign) POLYLBM_CELL_CODE {
      return push_towards(planes.still_side(here), planes.still_side(around(replaced({}, a, sign))));
    };
    const auto pushed = generate<vec<Real>>(
        [&](int a) { return planes.velocity[a][here] + planes.unless_inlet(here, push(a, 1) - push(a, -1)); });
    unrolled<3>([&](int a) { planes.velocity[a][here] = pushed[a]; });
  }
};

template <native_real Real, bool HasBodies>
struct tally_excess {
  projection_planes<Real> planes;

  POLYLBM_FLATTEN POLYLBM_HOST_DEVICE void operator()(const neighbourhood& around) const {
    Real lost = 0;
    for_each_face([&](int a, int sign, cell step) {
      const auto side = [&](int index) POLYLBM_CELL_CODE {
        return face_side<Real>{planes.before[index], math::abs(planes.fraction[index]),
                               HasBodies ? planes.room[index] : 0, planes.velocity[a][index]};
      };
      lost += volume_lost<HasBodies>(side(around.here), side(around(step)), sign);
    });
    planes.excess[around.here] = planes.before[around.here] - lost;
  }
};

/// Replaces what one of those two passes took from the periodic neighbour by what the shifted image gives.
template <native_real Real>
struct mend_projection {
  projection_planes<Real> planes;
  grid numbers;
  window_view<Real> rows;  ///< with the members of a `face_side`
  bool has_bodies;
  bool is_tally;

  POLYLBM_HOST_DEVICE void operator()(cell in_rows) const {
    const int normal = rows.plane.normal;
    const int sign = in_rows[normal] == 0 ? -1 : 1;
    const auto side = [&](cell at) {
      return face_side<Real>{rows.values(at, 0), math::abs(rows.values(at, 1)), rows.values(at, 2),
                             rows.values(at, 3)};
    };
    const auto face = [&](cell other) {
      if (!is_tally) return sign * push_towards(side(in_rows), side(other));
      return has_bodies ? volume_lost<true>(side(in_rows), side(other), sign)
                        : volume_lost<false>(side(in_rows), side(other), sign);
    };
    const cell step = replaced({}, normal, sign);
    const cells_across found = rows.across(rows.in_box(in_rows), step);
    const auto change = static_cast<Real>(found.shares[0] * face(found.cells[0]) +
                                          found.shares[1] * face(found.cells[1]) - face(in_rows + step));
    const int index = numbers.index(rows.in_box(in_rows));
    if (is_tally) {
      planes.excess[index] -= change;
    } else {
      planes.velocity[normal][index] += planes.unless_inlet(index, change);
    }
  }
};

/// What an electrolyte's flow meets in one step.
template <native_real Real>
struct flow_geometry {
  grid numbers;
  field_view<Real, 3> velocity;
  Real* room;
  obstacles standing;
  sheared_box shear;
  bool has_bodies;
};

/// A default one is switched off.
template <native_real Real, backend Backend>
class flow_projection {
 public:
  flow_projection() = default;
  flow_projection(Backend backend, const box_part& part) : excess_(backend, part), work_(backend, part) {}

  explicit operator bool() const { return static_cast<bool>(excess_); }
  [[nodiscard]] const field_view<Real>& excess() const { return excess_.view(); }

  /// Corrects the velocity, and calls `carry`, which must fill the ghosts of the velocity and the room.
  /// Collective.
  void around(Backend backend, const domain& parts, ghost_exchange<Real, Backend>& ghosts,
              const flow_geometry<Real>& flow, function_ref<void()> carry) {
    const grid& numbers = flow.numbers;
    const projection_planes<Real> planes{
        excess_.plane(), work_.plane(0), work_.plane(1), flow.room,
        generate<vec<Real*>>([&](int a) { return plane_of(flow.velocity, a); })};
    const auto mend = [&](bool is_tally) {
      if (!flow.shear) return;
      if (!rows_.view() || rows_.view().plane != flow.shear.plane) rows_ = {backend, parts, flow.shear, 4};
      rows_.fetch(
          std::array{planes.before, planes.fraction, planes.room, planes.velocity[flow.shear.plane.normal]});
      for_each_cell(backend, rows_.own(),
                    mend_projection<Real>{planes, numbers, rows_.view(), flow.has_bodies, is_tally});
    };
    for_each_cell(backend, numbers.cells(), start_projection<Real>{planes, numbers, flow.standing});
    ghosts.fill({planes.before, planes.fraction});
    sweep_grid(backend, numbers, push_flow<Real>{planes});
    mend(false);
    carry();
    flow.has_bodies ? sweep_grid(backend, numbers, tally_excess<Real, true>{planes})
                    : sweep_grid(backend, numbers, tally_excess<Real, false>{planes});
    mend(true);
  }

 private:
  planar_array<Real, 1, Backend> excess_;
  planar_array<Real, 2, Backend> work_;
  shear_window<Real, Backend> rows_;
};

}  // namespace polylbm::detail
