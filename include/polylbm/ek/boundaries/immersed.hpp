#pragma once

// What an electrolyte knows of free bodies: the room that they leave, their charge, and what it owes them.

#include <polylbm/backend/atomics.hpp>
#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/neighbourhood.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/math.hpp>
#include <polylbm/field/planar_array.hpp>
#include <polylbm/physics/ions/cut_cells.hpp>

#include <cmath>
#include <cstdint>

namespace polylbm::detail {

/// Where bodies write themselves. Both planes hold integers, so the order of the bodies does not matter.
struct body_imprint {
  static constexpr double most_room = 4;
  static constexpr double steps_of_room = 1U << 20U;

  grid numbers;
  atomic_word* nearest;  ///< how deep the cell lies in the nearest body, and then that body's number
  atomic_word* charges;  ///< null if no body has one
  double quantum;        ///< of charge

  POLYLBM_HOST_DEVICE void mark(cell at, std::uint32_t body, double room) const {
    const double depth = math::min(math::max(most_room - room, 0.0) * steps_of_room, 4e9);
    atomic_raise(nearest[numbers.index(at)], atomic_word{static_cast<std::uint32_t>(depth)} << 32U | body);
  }

  POLYLBM_HOST_DEVICE void add_charge(cell at, double charge) const {
    atomic_add(charges[numbers.index(at)], static_cast<atomic_word>(std::llrint(charge / quantum)));
  }
};

/// Leaves the imprint empty.
template <native_real Real>
struct read_imprint {
  /// A body that has come further in one step was put there, and has pushed no fluid aside.
  static constexpr Real longest_stride = 0.125;

  body_imprint imprint;
  Real* room;
  std::uint32_t* owners;
  Real* charge;
  Real* excess;  ///< of a `flow_projection`, or null

  POLYLBM_HOST_DEVICE void operator()(cell at) const {
    const int index = imprint.numbers.index(at);
    const atomic_word found = imprint.nearest[index];
    const auto quanta = static_cast<std::int64_t>(charge != nullptr && found != 0 ? imprint.charges[index] : 0);
    const auto depth = static_cast<Real>(static_cast<std::uint32_t>(found >> 32U));
    const Real left =
        static_cast<Real>(body_imprint::most_room) - depth * static_cast<Real>(1 / body_imprint::steps_of_room);
    if (excess != nullptr) {
      const Real taken = fraction_of(room[index]) - fraction_of(left);
      if (taken != 0 && math::abs(taken) < longest_stride) excess[index] += taken;
    }
    room[index] = left;
    owners[index] = static_cast<std::uint32_t>(found);
    if (charge != nullptr) charge[index] = static_cast<Real>(imprint.quantum * static_cast<double>(quanta));
    if (found != 0) imprint.nearest[index] = 0;
    if (quanta != 0) imprint.charges[index] = 0;
  }
};

/// A default one has no bodies.
template <native_real Real, backend Backend>
struct immersed_bodies {
  planar_array<Real, 1, Backend> room;
  planar_array<std::uint32_t, 1, Backend> owners;  ///< the nearest body, in the cells whose links it changes
  planar_array<Real, 3, Backend> withheld;         ///< the friction that the fluid does not get
  planar_array<atomic_word, 2, Backend> imprint;

  immersed_bodies() = default;
  immersed_bodies(Backend backend, const box_part& part)
      : room(backend, part), owners(backend, part), withheld(backend, part), imprint(backend, part) {}

  explicit operator bool() const { return static_cast<bool>(room); }
};

}  // namespace polylbm::detail
