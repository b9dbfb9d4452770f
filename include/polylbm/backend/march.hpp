#pragma once

// A march takes columns of cells layer by layer, with a block of threads for each stretch of a column. In each
// layer all threads `send` into a shared buffer, and then all `receive` from it. What a thread needs for
// the next layer is fetched into the block's inbox meanwhile.

#include <polylbm/core/config.hpp>
#include <polylbm/core/plain_data.hpp>

#ifdef __CUDACC__
#include <cuda_pipeline_primitives.h>
#endif

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <limits>

namespace polylbm::detail {

/// The layers from `first` up to `end` of one column. Its block also goes through the layer on either side.
struct march_stretch {
  int column;
  int first;
  int end;
};

/// `resident` is the number of blocks that a multiprocessor should have registers for.
template <class Body>
concept marching =
    plain_data<Body> && requires(const Body& body, typename Body::thread_state state,
                                 typename Body::shared_buffer buffer, typename Body::inbox inbox) {
      {
        Body::threads + Body::resident + body.columns() + body.first_layer() + body.end_layer()
      } -> std::same_as<int>;
      { body.start(march_stretch{}, 0, inbox) } -> std::same_as<decltype(state)>;
      body.send(state, 0, buffer, inbox);
      body.receive(state, 0, buffer);
    };

/// Starts a copy of 4 or 8 bytes into the inbox. A load into registers would not do, since the GPU has too few
/// ways to tell it from other loads and stores, and so waits for it too soon.
template <plain_data T>
POLYLBM_HOST_DEVICE void fetch_into(T& place, const T& value) {
#ifdef __CUDA_ARCH__
  __pipeline_memcpy_async(&place, &value, sizeof value);
#else
  std::memcpy(&place, &value, sizeof value);
#endif
}

/// Waits for this thread's copies.
POLYLBM_HOST_DEVICE inline void await_fetches() {
#ifdef __CUDA_ARCH__
  __pipeline_commit();
  __pipeline_wait_prior(0);
#endif
}

struct march_plan {
  int columns;
  int first;
  int end;
  int depth;  ///< of a stretch

  /// Takes the depth that ends soonest on a device that runs `at_once` blocks. A wave of blocks takes as long
  /// when it is partly filled.
  static march_plan fastest(int columns, int first, int end, int at_once) {
    const int layers = end - first;
    constexpr int layers_lost = 3;  // those on either side, and the wait for the first
    march_plan best{};
    std::int64_t least = std::numeric_limits<std::int64_t>::max();
    for (int waves = 1; waves <= 16; ++waves) {
      const int stretches = std::clamp(waves * at_once / columns, 1, layers);
      const march_plan plan{columns, first, end, (layers + stretches - 1) / stretches};
      const std::int64_t time = (plan.blocks() + at_once - 1) / at_once * (plan.depth + layers_lost);
      if (time < least) best = plan;
      least = std::min(least, time);
    }
    return best;
  }

  [[nodiscard]] std::int64_t blocks() const {
    return std::int64_t{columns} * ((end - first + depth - 1) / depth);
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE march_stretch of_block(int block) const {
    const int start = first + block / columns * depth;
    return {block % columns, start, start + depth < end ? start + depth : end};
  }
};

}  // namespace polylbm::detail
