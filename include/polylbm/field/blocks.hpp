#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/buffer.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/number_type.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <type_traits>

// Fields go to and from the host a block at a time, so the backend needs little spare memory at any size of the
// box.

namespace polylbm::detail {

inline constexpr std::int64_t block_bytes = 16 << 20;

/// With x fastest, the blocks come in the order of the whole array. With x slowest, each is thick enough across
/// x to use whole cache lines of a solver's rows.
POLYLBM_OUT_OF_LINE inline void for_each_block(const box& region, std::size_t cell_bytes, array_order order,
                                               function_ref<void(const box&)> visit) {
  if (region.empty()) return;
  const bool flat = order == array_order::x_slowest;
  const extents whole = region.size();
  cell size{flat ? std::min(whole.x, 16) : 1, 1, 1};
  for (const int a : {flat ? 2 : 0, 1, flat ? 0 : 2}) {
    const std::int64_t across = box({}, replaced(size, a, 1)).volume() * cell_bytes;
    size[a] = static_cast<int>(std::clamp<std::int64_t>(block_bytes / across, 1, whole[a]));
  }
  for (int z = region.lower.z; z < region.upper.z; z += size.z) {
    for (int y = region.lower.y; y < region.upper.y; y += size.y) {
      for (int x = region.lower.x; x < region.upper.x; x += size.x)
        visit(intersection({{x, y, z}, cell{x, y, z} + size}, region));
    }
  }
}

/// Calls `visit(in_part, in_whole, length)`, in bytes, for each stretch that flat arrays over a box and over a
/// part of it share.
POLYLBM_OUT_OF_LINE inline void for_each_stretch(
    const box& part, const box& whole, std::size_t cell_bytes,
    function_ref<void(std::size_t, std::size_t, std::size_t)> visit) {
  box starts = sheet_of(part, 2, part.lower.z);
  for (int a = 2; a > 0 && part.size()[a] == whole.size()[a]; --a)
    starts = sheet_of(starts, a - 1, part.lower[a - 1]);
  in_flat_order(starts, [&](cell at) {
    visit(flat_index(part, at) * cell_bytes, flat_index(whole, at) * cell_bytes,
          part.volume() / starts.volume() * cell_bytes);
  });
}

/// Lets `launch` queue work that fills an array on the host. The CPU works on the array itself.
template <backend Backend>
POLYLBM_OUT_OF_LINE void stage_to_host(Backend backend, std::span<std::byte> host,
                                       function_ref<void(void*)> launch) {
  if constexpr (std::same_as<Backend, cpu>) return launch(host.data());
  const buffer<std::byte, Backend> staged(backend, host.size());
  launch(staged.data());
  staged.download(host);
}

/// The same for work that reads such an array.
template <backend Backend>
POLYLBM_OUT_OF_LINE void stage_from_host(Backend backend, std::span<const std::byte> host,
                                         function_ref<void(const void*)> launch) {
  if constexpr (std::same_as<Backend, cpu>) return launch(host.data());
  launch(buffer<std::byte, Backend>(backend, host).data());
}

/// Queues work that writes the values of a box to the backend's memory.
using block_filler = std::function<void(const box&, array_order, void*)>;

/// Values for each cell, of any type and backend. `fill` writes those of a box to the host.
struct cell_source {
  number_type type;
  int components = 1;
  std::function<void(const box&, array_order, std::byte*)> fill{};
  block_filler fill_on_backend{};  ///< empty for values that lie on the host

  [[nodiscard]] std::size_t cell_bytes() const { return type.bytes * components; }
};

template <backend Backend>
POLYLBM_OUT_OF_LINE cell_source staged_source(Backend backend, number_type type, int components,
                                              const block_filler& fill) {
  return {type, components,
          [=](const box& block, array_order order, std::byte* host) {
            stage_to_host(backend, {host, block.volume() * components * type.bytes},
                          [&](void* out) { fill(block, order, out); });
          },
          fill};
}

template <class Read>
concept cell_reader = vec_like<std::invoke_result_t<Read, cell>>;

template <cell_reader Read>
struct gather_block {
  Read read;
  box block;
  array_order order;
  std::invoke_result_t<Read, cell>* out;

  POLYLBM_FLATTEN POLYLBM_HOST_DEVICE void operator()(cell at) const {
    out[index_in(order, block, at)] = read(at);
  }
};

template <backend Backend, cell_reader Read>
cell_source source_of(Backend backend, const Read& read) {
  using value = std::invoke_result_t<Read, cell>;
  return staged_source(
      backend, type_of<typename value::value_type>, value::size,
      [=](const box& block, array_order order, void* out) {
        for_each_cell(backend, block, gather_block<Read>{read, block, order, static_cast<value*>(out)});
      });
}

/// Takes a flat array over a box from the host.
struct cell_sink {
  number_type type;
  int components = 1;
  std::function<void(const box&, const std::byte*)> take{};
};

template <vec_like Value, std::invocable<cell, Value> Write>
struct scatter_block {
  Write write;
  box block;
  const Value* in;

  POLYLBM_FLATTEN POLYLBM_HOST_DEVICE void operator()(cell at) const { write(at, in[flat_index(block, at)]); }
};

template <vec_like Value, backend Backend, std::invocable<cell, Value> Write>
cell_sink sink_of(Backend backend, const Write& write) {
  return {type_of<typename Value::value_type>, Value::size, [=](const box& block, const std::byte* host) {
            stage_from_host(backend, {host, block.volume() * sizeof(Value)}, [&](const void* in) {
              for_each_cell(backend, block,
                            scatter_block<Value, Write>{write, block, static_cast<const Value*>(in)});
            });
          }};
}

}  // namespace polylbm::detail
