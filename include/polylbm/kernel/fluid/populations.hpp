#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/core/precision.hpp>
#include <polylbm/field/field_view.hpp>
#include <polylbm/stencil/stencil.hpp>
#include <polylbm/storage/populations/slots.hpp>

#include <concepts>
#include <cstddef>

namespace polylbm {
namespace kernel {

/// The caller's array, holding whole populations f_i in the stencil's order.
template <stencil S, detail::native_real Real>
struct whole_populations {
  using stencil_type = S;
  using real_type = Real;
  static constexpr double reference_density = 0;

  field_view<Real, directions<S>> view{};
};

/// The caller's array, holding f_i − w_i ρ₀. With ρ₀ near the mean density, float keeps far more digits this
/// way.
template <stencil S, detail::native_real Real>
struct population_deviations {
  using stencil_type = S;
  using real_type = Real;

  field_view<Real, directions<S>> view{};
  double reference_density = 1;
};

template <class P>
concept caller_populations =
    std::same_as<P, whole_populations<typename P::stencil_type, typename P::real_type>> ||
    std::same_as<P, population_deviations<typename P::stencil_type, typename P::real_type>>;

}  // namespace kernel

namespace detail {

/// Populations that lie in their own cells. Neighbours are ghosts, or wrap along an axis that has none.
template <stencil S, native_real Real, bool UnitStride = false>
struct plain_slots {
  using stencil_type = S;
  using precision_type = Real;

  raw_view<Real, UnitStride> values;
  box inner;
  box outer;

  POLYLBM_HOST_DEVICE static int outlet(int i) { return i; }
  POLYLBM_HOST_DEVICE static cell shift(int /*i*/) { return {}; }
  [[nodiscard]] std::ptrdiff_t stride(cell step) const { return distance_of(step, values.step); }

  [[nodiscard]] POLYLBM_HOST_DEVICE Real& slot(cell at, int i) const { return values(at, i); }
  [[nodiscard]] POLYLBM_HOST_DEVICE Real& sent(cell at, int i) const { return values(at, i); }

  /// What the next streaming pulls into the cell along i.
  [[nodiscard]] POLYLBM_HOST_DEVICE Real& received(cell at, int i) const {
    return values(neighbour(outer, at, -velocity_of<S>(i)), i);
  }
};

template <stencil S, native_real Real, bool UnitStride = false>
using plain_view = population_values<plain_slots<S, Real, UnitStride>>;

template <bool UnitStride = false, kernel::caller_populations P>
plain_view<typename P::stencil_type, typename P::real_type, UnitStride> plain(const P& given) {
  if (!given.view) fail("the view of the populations is empty; it must be made from the caller's array");
  require_non_negative("reference_density", given.reference_density);
  return {{unchecked<UnitStride>(given.view), given.view.cells(), given.view.stored()},
          given.reference_density};
}

}  // namespace detail
}  // namespace polylbm
