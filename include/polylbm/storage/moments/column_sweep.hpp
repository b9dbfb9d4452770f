#pragma once

// How the GPU sweeps moments, from one grid into another. A block marches a tile along the layer axis, with a
// thread for each cell of the tile and of its rim. What moves within a layer passes through shared memory, and
// the three layers that a cell receives from are running sums in registers.

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/march.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/physics/fluid/moments.hpp>
#include <polylbm/physics/fluid/noise.hpp>
#include <polylbm/storage/moments/cell_update.hpp>
#include <polylbm/storage/moments/grids.hpp>
#include <polylbm/storage/step.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>

namespace polylbm::detail {

/// The cells of a block in each layer, and the blocks that a multiprocessor should have registers for.
struct column_tile {
  int width;
  int height;
  int resident;
};

/// These were the fastest on an H100. Where instructions set the speed, a higher tile has less rim to collide.
template <stencil S, precision P>
constexpr column_tile tile_for(bool is_noisy) {
  const bool is_wide = sizeof(compute_t<P>) == 8;
  if (dimensions<S> < 3) return {256, 1, is_wide ? 1 : 2};
  if (is_wide) return {32, directions<S> > 19 ? 7 : 8, 1};  // within the 99 KiB that smaller GPUs can share
  if (is_noisy) return {32, 12, 1};
  if (sizeof(storage_t<P>) == 2) return {32, 16, 1};
  return {32, 8, 2};
}

/// What a thread of that march does. It reads a force for each cell if it is `Forced`.
template <stencil S, precision P, erases_ghosts Collision, noise_source<compute_t<P>> Noise, bool Forced>
struct column_update {
  using Real = compute_t<P>;

  static constexpr int axis = layer_axis<S>;
  static constexpr int warp = 32;
  static constexpr int width = tile_for<S, P>(Noise::count > 0).width;
  static constexpr int height = tile_for<S, P>(Noise::count > 0).height;
  static constexpr int rim_rows = axis == 2 ? 1 : 0;
  static constexpr int rows = height + 2 * rim_rows;
  static constexpr int pitch = width + 2;

  /// Each warp has a piece of a row, but the last, which have the rows' ends.
  static constexpr int threads = (rows * pitch + warp - 1) / warp * warp;
  static constexpr int resident = tile_for<S, P>(Noise::count > 0).resident;

  /// The rest and the two directions along the axis stay with their thread.
  struct shared_buffer {
    Real sent[directions<S> - (dimensions<S> > 1 ? 3 : 1)][rows * pitch];
  };

  /// A copy takes at least four bytes, so 16-bit values come in pairs. Rows have an even length for that.
  static constexpr int together = sizeof(storage_t<P>) == 2 ? 2 : 1;
  struct alignas(together * sizeof(storage_t<P>)) parcel : vec<storage_t<P>, together> {};

  /// Each thread has its own places.
  struct alignas(16) inbox {
    parcel sums[moment_count<S>][threads];
    held_word word[threads];  ///< of the cell after next
    Real force[3][Forced ? threads : 1];
  };

  struct thread_state {
    int thread;
    cell base;                 ///< its cell in the box's first layer
    std::uint32_t offset;      ///< of that cell in a plane
    std::uint32_t held_place;  ///< and among the box's cells
    int first;
    int end;
    int place;  ///< in the shared buffer
    bool collides;
    bool owns;  ///< whether its cells are the tile's, and not the rim's
    std::uint64_t step;
    vec<Real> staying;  ///< by the velocity along the axis
    moments<S, Real> sums_here;
    moments<S, Real> sums_ahead;
    vec<int> slots;  ///< of the cells behind, here and ahead
  };

  moment_step<S, P> given;
  Collision collision;
  Noise noise;
  layer_slab slab;

  // With strides of 32 bits, an address takes one instruction.
  std::uint32_t plane_stride = given.after.step.component;
  std::uint32_t layer_stride = distance_of(replaced({}, axis, 1), given.after.step);
  std::uint32_t layer_cells = sheet_of(cells(), axis, 0).volume();

  [[nodiscard]] int first_layer() const { return slab.first; }
  [[nodiscard]] int end_layer() const { return slab.end; }
  [[nodiscard]] int columns() const {
    return tiles_along_x() * (axis == 2 ? (cells().size().y + height - 1) / height : 1);
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE thread_state start(const march_stretch& stretch, int thread,
                                                       inbox& coming) const {
    const int spare = thread - rows * width;
    const cell local = spare < 0 ? cell{thread % width, thread / width - rim_rows, 0}
                                 : cell{spare % 2 == 0 ? -1 : width, spare / 2 - rim_rows, 0};
    const cell corner = cells().lower + cell{stretch.column % tiles_along_x() * width,
                                             stretch.column / tiles_along_x() * height, 0};
    const box tile = intersection({corner, corner + cell{width, height, 1}}, cells());

    thread_state state{};
    state.thread = thread;
    state.base = wrapped(cells(), corner + local);
    state.offset =
        static_cast<std::uint32_t>(distance_of(state.base - given.before.outer.lower, given.after.step));
    state.held_place = static_cast<std::uint32_t>(memory_index(cells(), state.base));
    state.first = stretch.first;
    state.end = stretch.end;
    state.place = (local.y + rim_rows) * pitch + local.x + 1;
    state.collides = grown(tile, {1, rim_rows, 0}).contains(corner + local);
    state.owns = tile.contains(corner + local);
    state.step = given.clock.step();
    state.slots = {not_held, not_held, not_held};
    if (state.collides)
      fetch(state, stretch.first - 1, stretch.first == 0 ? slab.below : stretch.first - 1, coming);
    if (may_be_held(state, stretch.first)) fetch_word(state, stretch.first, coming);
    if (thread == 0 && stretch.column == 0 && stretch.first == 0) given.clock.tick();
    return state;
  }

  POLYLBM_HOST_DEVICE void send(thread_state& state, int layer, shared_buffer& buffer, inbox& coming) const {
    if (!state.collides) return;
    await_fetches();
    const auto stored = generate<vec<storage_t<P>, moment_count<S>>>(
        [&](int k) { return coming.sums[k][state.thread][static_cast<int>(state.offset % together)]; });
    vec<Real> force = given.body_force;
    if constexpr (Forced)
      force = force + generate<vec<Real>>([&](int a) { return coming.force[a][state.thread]; });
    state.slots = {state.slots[1], state.slots[2], not_held};
    if (may_be_held(state, layer + 1)) {
      state.slots[2] =
          given.before.held.slot_of(coming.word[state.thread], state.held_place + (layer + 1) * layer_cells);
      if (layer + 2 < state.end) fetch_word(state, layer + 2, coming);
    }
    // The next layer arrives during the arithmetic.
    if (layer < state.end) fetch(state, layer + 1, layer + 1 == layers() ? slab.above : layer + 1, coming);

    const cell at = cell_in(state, layer);
    conditions<Real> shared = given.shared;
    shared.step = state.step;
    const auto numbers = all_numbers<Real>(noise, at, state.step);
    const distribution<S, Real> f = sent_by<S, P>(
        at, collision, shared, force, [&](int k) { return numbers[k]; },
        [&](int k) -> auto& { return stored[k]; });

    int moving = 0;
    for_each_direction<S>([&](int i) {
      const cell c = velocity_of<S>(i);
      (offset_of(c) == 0 ? state.staying[c[axis] + 1] : buffer.sent[moving++][state.place]) = f[i];
    });
    if (const int slot = state.slots[1]; slot != not_held)
      for_each_direction<S>([&](int i) { given.before.held.sent(slot, i) = f[i]; });
  }

  POLYLBM_HOST_DEVICE void receive(thread_state& state, int layer, const shared_buffer& buffer) const {
    if (!state.owns) return;
    int moving = 0;
    const auto f = generate<distribution<S, Real>>([&](int i) {
      const cell c = velocity_of<S>(i);
      return offset_of(c) == 0 ? state.staying[c[axis] + 1] : buffer.sent[moving++][state.place - offset_of(c)];
    });

    moments<S, Real> behind = state.sums_here;
    add_layer(behind, f, -1);
    if (layer > state.first) {
      const cell at = replaced(state.base, axis, state.base[axis] + layer - 1);
      storage_t<P>* const first = given.after.data + (state.offset + (layer - 1) * layer_stride);
      put_moments<P>(behind, at, state.step, [&](int k) -> auto& { return first[plane_of(k)]; });
    }
    state.sums_here = state.sums_ahead;
    add_layer(state.sums_here, f, 0);
    state.sums_ahead = no_moments<S, Real>();
    add_layer(state.sums_ahead, f, 1);

    unrolled<3>([&](int k) {
      if (state.slots[k] == not_held) return;
      for_each_direction<S>([&](int i) {
        if (velocity_of<S>(i)[axis] == k - 1) given.before.held.received(state.slots[k], i) = f[i];
      });
    });
  }

 private:
  [[nodiscard]] POLYLBM_HOST_DEVICE const box& cells() const { return given.before.inner; }
  [[nodiscard]] POLYLBM_HOST_DEVICE int layers() const { return cells().size()[axis]; }
  [[nodiscard]] POLYLBM_HOST_DEVICE int tiles_along_x() const { return (cells().size().x + width - 1) / width; }

  [[nodiscard]] POLYLBM_HOST_DEVICE std::size_t plane_of(int k) const { return std::size_t{plane_stride} * k; }

  /// How far a population moves in the shared buffer.
  POLYLBM_HOST_DEVICE static int offset_of(cell c) { return c.x + rim_rows * pitch * c.y; }

  /// The layers on either side of the box wrap.
  [[nodiscard]] POLYLBM_HOST_DEVICE int in_box(int layer) const {
    return layer < 0 ? layers() - 1 : layer == layers() ? 0 : layer;
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE cell cell_in(const thread_state& state, int layer) const {
    return replaced(state.base, axis, state.base[axis] + in_box(layer));
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE bool may_be_held(const thread_state& state, int layer) const {
    return given.before.held.words != nullptr && state.owns && layer < state.end;
  }

  POLYLBM_HOST_DEVICE void fetch_word(const thread_state& state, int layer, inbox& coming) const {
    fetch_into(coming.word[state.thread],
               given.before.held.words[(state.held_place + layer * layer_cells) / held_word::cells]);
  }

  /// The moments of a layer beyond the box lie where the slab says, which is `in_memory`.
  POLYLBM_HOST_DEVICE void fetch(const thread_state& state, int layer, int in_memory, inbox& coming) const {
    const storage_t<P>* const first =
        given.before.planes.data + (state.offset + in_memory * layer_stride) / together * together;
    unrolled<moment_count<S>>([&](int k) {
      fetch_into(coming.sums[k][state.thread], reinterpret_cast<const parcel&>(first[plane_of(k)]));
    });
    if constexpr (Forced)
      unrolled<3>(
          [&](int a) { fetch_into(coming.force[a][state.thread], given.own_force(cell_in(state, layer), a)); });
  }
};

template <stencil S, precision P, backend Backend>
class column_sweep {
 public:
  static constexpr bool in_place = false;

  /// A collision's kernels behind one indirect call for each launch.
  struct kernel {
    template <erases_ghosts Collision, noise_source<compute_t<P>> Noise>
    kernel(const Collision& collision, const Noise& noise)
        : launch([=](Backend backend, const moment_step<S, P>& step, const layer_slab& slab) {
            step.own_force.data
                ? march(backend, column_update<S, P, Collision, Noise, true>{step, collision, noise, slab})
                : march(backend, column_update<S, P, Collision, Noise, false>{step, collision, noise, slab});
          }) {}

    std::function<void(Backend, const moment_step<S, P>&, const layer_slab&)> launch;
  };

  column_sweep(Backend backend, const box_part& part) : backend_(backend) {
    require_short_offsets(part.stored.size(), "as moments on a GPU");
  }

  void prepare() {}
  void run(const kernel& collision, const moment_step<S, P>& step, const layer_slab& slab) const {
    collision.launch(backend_, step, slab);
  }

 private:
  Backend backend_;
};

}  // namespace polylbm::detail
