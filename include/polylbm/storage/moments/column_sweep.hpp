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

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>

namespace polylbm::detail {

/// What a thread of that march does. It reads a force for each cell if it is `Forced`.
template <stencil S, precision P, erases_ghosts Collision, noise_source<compute_t<P>> Noise, bool Forced>
struct column_update {
  using Real = compute_t<P>;

  static constexpr int axis = layer_axis<S>;
  static constexpr int warp = 32;
  static constexpr int width = axis == 2 ? warp : 8 * warp;
  static constexpr int height = axis == 2 ? 8 : 1;
  static constexpr int rim_rows = axis == 2 ? 1 : 0;
  static constexpr int rows = height + 2 * rim_rows;
  static constexpr int pitch = width + 2;

  /// Each warp has a piece of a row, but the last, which has the rows' ends.
  static constexpr int threads = rows * width + warp;
  static constexpr int resident = sizeof(Real) == 4 ? 2 : 1;

  /// The rest and the two directions along the axis stay with their thread.
  struct shared_buffer {
    Real sent[directions<S> - (dimensions<S> > 1 ? 3 : 1)][rows * pitch];
  };

  struct thread_state {
    cell base;  ///< its cell in the box's first layer
    int first;
    int end;
    int place;  ///< in the shared buffer
    bool collides;
    bool owns;  ///< whether its cells are the tile's, and not the rim's
    std::uint64_t step;
    vec<storage_t<P>, moment_count<S>> fetched;
    vec<Real> fetched_force;
    vec<Real> staying;  ///< by the velocity along the axis
    moments<S, Real> sums_here;
    moments<S, Real> sums_ahead;
    vec<int> slots;  ///< of the cells behind, here and ahead
  };

  moment_step<S, P> given;
  Collision collision;
  Noise noise;

  [[nodiscard]] POLYLBM_HOST_DEVICE int layers() const { return cells().size()[axis]; }
  [[nodiscard]] int columns() const {
    return tiles_along_x() * (axis == 2 ? (cells().size().y + height - 1) / height : 1);
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE thread_state start(const march_stretch& stretch, int thread) const {
    const int spare = thread - rows * width;
    const cell local = spare < 0 ? cell{thread % width, thread / width - rim_rows, 0}
                                 : cell{spare % 2 == 0 ? -1 : width, spare / 2 - rim_rows, 0};
    const cell corner = cells().lower + cell{stretch.column % tiles_along_x() * width,
                                             stretch.column / tiles_along_x() * height, 0};
    const box tile = intersection({corner, corner + cell{width, height, 1}}, cells());

    thread_state state{};
    state.base = wrapped(cells(), corner + local);
    state.first = stretch.first;
    state.end = stretch.end;
    state.place = (local.y + rim_rows) * pitch + local.x + 1;
    state.collides = grown(tile, {1, rim_rows, 0}).contains(corner + local);
    state.owns = tile.contains(corner + local);
    state.step = given.clock.step();
    state.slots = {not_held, not_held, not_held};
    if (state.collides) fetch(state, stretch.first - 1);
    if (thread == 0 && stretch.column == 0 && stretch.first == 0) given.clock.tick();
    return state;
  }

  POLYLBM_HOST_DEVICE void send(thread_state& state, int layer, shared_buffer& buffer) const {
    if (!state.collides) return;
    const vec<storage_t<P>, moment_count<S>> stored = state.fetched;
    const vec<Real> force = Forced ? given.body_force + state.fetched_force : given.body_force;
    if (layer < state.end) fetch(state, layer + 1);  // it arrives during the arithmetic
    state.slots = {state.slots[1], state.slots[2], slot_in(state, layer + 1)};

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
      put_moments<P>(behind, at, state.step, [&](int k) -> auto& { return given.after(at, k); });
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
  [[nodiscard]] POLYLBM_HOST_DEVICE int tiles_along_x() const { return (cells().size().x + width - 1) / width; }

  /// How far a population moves in the shared buffer.
  POLYLBM_HOST_DEVICE static int offset_of(cell c) { return c.x + rim_rows * pitch * c.y; }

  /// The layers on either side of the box wrap.
  [[nodiscard]] POLYLBM_HOST_DEVICE cell cell_in(const thread_state& state, int layer) const {
    return replaced(state.base, axis,
                    state.base[axis] + (layer < 0           ? layers() - 1
                                        : layer == layers() ? 0
                                                            : layer));
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE int slot_in(const thread_state& state, int layer) const {
    const held_index& held = given.before.held;
    return held.words != nullptr && state.owns && layer < state.end ? held.slot_of(cell_in(state, layer))
                                                                    : not_held;
  }

  POLYLBM_HOST_DEVICE void fetch(thread_state& state, int layer) const {
    const cell at = cell_in(state, layer);
    state.fetched = load_vec<storage_t<P>, moment_count<S>>(given.before.planes, at);
    if constexpr (Forced) state.fetched_force = load_vec<Real, 3>(given.own_force, at);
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
        : launch([=](Backend backend, const moment_step<S, P>& step) {
            step.own_force.data
                ? march(backend, column_update<S, P, Collision, Noise, true>{step, collision, noise})
                : march(backend, column_update<S, P, Collision, Noise, false>{step, collision, noise});
          }) {}

    std::function<void(Backend, const moment_step<S, P>&)> launch;
  };

  column_sweep(Backend backend, const box_part& /*part*/) : backend_(backend) {}

  void prepare() {}
  void run(const kernel& collision, const moment_step<S, P>& step) const { collision.launch(backend_, step); }

 private:
  Backend backend_;
};

}  // namespace polylbm::detail
