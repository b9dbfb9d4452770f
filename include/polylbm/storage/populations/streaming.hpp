#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/precision.hpp>
#include <polylbm/field/field_view.hpp>
#include <polylbm/field/planar_array.hpp>
#include <polylbm/stencil/stencil.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <type_traits>

namespace polylbm::detail {

/// Populations at rest between two steps: `slot(x, i)` is where the deviation f_i − w_i ρ₀ of cell x lies.
template <class View>
concept population_view = stencil<typename View::stencil_type> && precision<typename View::precision_type> &&
                          requires(const View& view) {
                            { view.slot(cell{}, 0) } -> std::same_as<storage_t<typename View::precision_type>&>;
                            { view.reference_density() } -> std::convertible_to<double>;
                            { view.cells() } -> std::convertible_to<box>;
                            { view.stored() } -> std::convertible_to<box>;
                          };

template <population_view View>
using stencil_of = typename View::stencil_type;
template <population_view View>
using real_of = compute_t<typename View::precision_type>;
template <population_view View>
using codec_of = codec<typename View::precision_type>;

template <std::floating_point Real, population_view View>
POLYLBM_HOST_DEVICE distribution<stencil_of<View>, Real> load_populations(const View& view, cell at) {
  return generate<distribution<stencil_of<View>, Real>>(
      [&](int i) { return codec_of<View>::load(view.slot(at, i)); });
}

template <population_view View, std::floating_point Real>
POLYLBM_HOST_DEVICE void store_populations(const View& view, cell at,
                                           const distribution<stencil_of<View>, Real>& f) {
  for_each_direction<stencil_of<View>>(
      [&](int i) { view.slot(at, i) = codec_of<View>::store(static_cast<real_of<View>>(f[i])); });
}

/// With 16-bit values, 64-bit offsets would take a third of a GPU's instructions, and those set its speed.
template <precision P>
using plane_index = std::conditional_t<sizeof(storage_t<P>) == 2, std::uint32_t, std::ptrdiff_t>;

/// The only code that knows the streaming pattern, Lehmann's Esoteric Pull.
///
/// A population that leads its pair lies in its own cell, and its opposite in the cell that it came from. A
/// cell streams by writing each result into the slot of the opposite direction; the two planes then change
/// names. Neighbours wrap around the stored box, so an axis is periodic unless it has ghosts.
template <stencil S, precision P>
struct streaming_view {
  using stencil_type = S;
  using precision_type = P;

  vec<storage_t<P>*, directions<S>> planes;
  box inner;
  box outer;
  std::ptrdiff_t row_pitch;
  std::ptrdiff_t slab_pitch;
  double resting_density;

  [[nodiscard]] POLYLBM_HOST_DEVICE const box& cells() const { return inner; }
  [[nodiscard]] POLYLBM_HOST_DEVICE const box& stored() const { return outer; }
  [[nodiscard]] POLYLBM_HOST_DEVICE double reference_density() const { return resting_density; }

  /// From a cell to the one that holds its slot i. The x component is never negative.
  POLYLBM_HOST_DEVICE static cell shift(int i) {
    return leads(velocity_of<S>(i)) ? cell{} : -velocity_of<S>(i);
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE storage_t<P>& slot(cell at, int i) const {
    return in_plane(i, neighbour(outer, at, shift(i)));
  }

  /// The slot of its own in which a sweep leaves what a cell sends along i.
  POLYLBM_HOST_DEVICE static int outlet(int i) { return opposite_of<S>(i); }

  [[nodiscard]] static constexpr std::ptrdiff_t x_stride() { return 1; }

  /// After a sweep, what the cell has sent along i.
  [[nodiscard]] POLYLBM_HOST_DEVICE storage_t<P>& sent(cell at, int i) const {
    return in_plane(i, neighbour(outer, at, shift(opposite_of<S>(i))));  // the slot i of the cell at + c_i
  }

  /// After a sweep, what the cell receives along i.
  [[nodiscard]] POLYLBM_HOST_DEVICE storage_t<P>& received(cell at, int i) const { return slot(at, i); }

 private:
  [[nodiscard]] POLYLBM_HOST_DEVICE storage_t<P>& in_plane(int i, cell at) const {
    const cell local = at - outer.lower;
    using index = plane_index<P>;
    return planes[i][index(local.x) + index(local.y) * index(row_pitch) + index(local.z) * index(slab_pitch)];
  }
};

/// Owns the populations of a fluid: one value for each cell and direction.
template <stencil S, precision P, backend Backend>
class population_storage {
 public:
  population_storage(Backend backend, const box_part& part, double reference_density)
      : array_(backend, indexable(part)), reference_density_(reference_density) {}

  /// After an even or an odd number of steps.
  [[nodiscard]] streaming_view<S, P> view(bool odd) const {
    const auto& array = array_.view();
    streaming_view<S, P> result{
        {}, array.cells(), array.stored(), array.strides().y, array.strides().z, reference_density_};
    for_each_direction<S>([&](int i) {
      result.planes[i] = array.data() + (odd ? opposite_of<S>(i) : i) * array.strides().component;
    });
    return result;
  }

  /// The stored deviations are not converted.
  void set_reference_density(double value) { reference_density_ = value; }

  [[nodiscard]] std::size_t bytes() const { return array_.bytes(); }

 private:
  static const box_part& indexable(const box_part& part) {
    constexpr double most = 3e9;  // leaves room for padded rows
    const extents size = part.stored.size();
    if (sizeof(plane_index<P>) == 4 && (size.x + size.x % 2) * (static_cast<double>(size.y) * size.z) > most)
      fail<std::length_error>(size, " cells are too many for one rank in a 16-bit precision; it can hold ",
                              most);
    return part;
  }

  planar_array<storage_t<P>, directions<S>, Backend> array_;
  double reference_density_;
};

}  // namespace polylbm::detail
