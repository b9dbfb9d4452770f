#pragma once

// Where the moments lie after an even and after an odd number of steps.

#include <polylbm/backend/backend.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/precision.hpp>
#include <polylbm/core/strided.hpp>
#include <polylbm/field/planar_array.hpp>
#include <polylbm/physics/fluid/moments.hpp>
#include <polylbm/storage/step.hpp>

#include <algorithm>
#include <concepts>

namespace polylbm::detail {

/// What one launch sweeps: the layers from `first` up to `end`, counted from the box's first.
struct layer_slab {
  int first;
  int end;
  int below;  ///< the layer of memory that holds what the box's first layer has below it
  int above;  ///< and what its last has above it
};

enum class grid_layout { single, apart, overlapping };

template <plain_data T, int Components>
struct copy_cell {
  raw_view<T, true> view;
  cell distance;

  POLYLBM_HOST_DEVICE void operator()(cell at) const {
    store_vec(view, at + distance, load_vec<T, Components>(view, at));
  }
};

/// Overlapping grids share one array, in which the odd one begins a slab and a layer later. A spare layer
/// follows it. Each slab is then written over layers that no launch will read again.
template <stencil S, precision P, backend Backend>
class moment_grids {
  using planes_type = raw_view<storage_t<P>, true>;

 public:
  moment_grids(Backend backend, const box_part& part, grid_layout layout)
      : backend_(backend), own_(part.own), depth_(layers()) {
    if (layout == grid_layout::overlapping && layers() >= least_layers) {
      depth_ = (layers() + slabs - 1) / slabs;
      shift_ = depth_ + 1;
      const box_part longer(part.whole, {own_.lower, own_.upper + along(shift_ + 1)}, part.ghosts());
      require_short_offsets(longer.stored.size(), "as compact moments, whose spare layers they include");
      arrays_[0] = {backend, longer};
    } else {
      arrays_[0] = {backend, part};
      if (layout != grid_layout::single) arrays_[1] = {backend, part};
    }
  }

  [[nodiscard]] planes_type planes(bool odd) const {
    planes_type grid = unchecked<true>(arrays_[odd && arrays_[1] ? 1 : 0].view());
    if (odd) grid.data += distance_of(along(shift_), grid.step);
    return grid;
  }

  /// Calls `sweep` for the slabs of a step from this grid, in the order in which they must run.
  template <std::invocable<layer_slab> Sweep>
  void for_each_slab(bool odd, const Sweep& sweep) const {
    int below = layers() - 1;
    int above = 0;
    if (shift_ > 0) {
      // The last slab wraps around to the layer where the step began, which is overwritten by then.
      int& wrapped = odd ? above : below;
      wrapped = set_aside(odd, wrapped);
    }
    for (int done = 0; done < layers(); done += depth_) {
      const int depth = std::min(depth_, layers() - done);
      const int first = odd ? done : layers() - done - depth;
      sweep(layer_slab{first, first + depth, below, above});
    }
  }

 private:
  static constexpr int axis = layer_axis<S>;

  /// More slabs would save more memory, but each costs a launch and collides two layers again.
  static constexpr int slabs = 4;
  static constexpr int least_layers = 2 * slabs;

  [[nodiscard]] static cell along(int count) { return replaced({}, axis, count); }
  [[nodiscard]] int layers() const { return own_.size()[axis]; }

  /// Copies a layer to the spare one, and returns where this grid finds that.
  [[nodiscard]] int set_aside(bool odd, int layer) const {
    const int spare = layers() + (odd ? 0 : shift_);
    for_each_cell(backend_, sheet_of(own_, axis, own_.lower[axis] + layer),
                  copy_cell<storage_t<P>, moment_count<S>>{planes(odd), along(spare - layer)});
    return spare;
  }

  Backend backend_;
  box own_;
  int depth_;      ///< of a slab
  int shift_ = 0;  ///< from the even grid to the odd one, in layers, if they overlap
  planar_array<storage_t<P>, moment_count<S>, Backend> arrays_[2];
};

}  // namespace polylbm::detail
