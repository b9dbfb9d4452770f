#pragma once

// Moves values between fields and a buffer, for the library's exchanges and for the caller's own.

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/cpu.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/strided.hpp>

#include <concepts>
#include <cstdint>
#include <type_traits>

namespace polylbm::detail {

/// A box of one plane, and where it starts in the buffer.
struct piece {
  box region;
  int plane;
  std::int64_t first;
};

struct packed_value {
  cell at;
  int plane;
};

/// How values lie in a buffer: as `count` pieces, within each of which they are `spacing()` apart, x fastest.
/// Together they fill `size()` places from `first()` on, and `locate(place)` says what stands at one.
template <class Layout>
concept buffer_layout = requires(const Layout& layout) {
  { layout.count } -> std::convertible_to<int>;
  { layout[0] } -> std::convertible_to<piece>;
  { layout.first() + layout.size() + layout.spacing() } -> std::same_as<std::int64_t>;
  { layout.locate(0) } -> std::same_as<packed_value>;
};

/// Pieces one after another. Their table lies in the backend's memory.
struct listed_pieces {
  const piece* pieces;
  int count;
  std::int64_t start;
  std::int64_t end;

  const piece& operator[](int k) const { return pieces[k]; }
  [[nodiscard]] POLYLBM_HOST_DEVICE std::int64_t first() const { return start; }
  [[nodiscard]] std::int64_t size() const { return end - start; }
  [[nodiscard]] static constexpr std::int64_t spacing() { return 1; }

  [[nodiscard]] POLYLBM_HOST_DEVICE packed_value locate(std::int64_t place) const {
    int low = 0;
    for (int high = count; high - low > 1;) {
      const int middle = (low + high) / 2;
      (pieces[middle].first <= place ? low : high) = middle;
    }
    const piece own = pieces[low];
    return {cell_in_memory(own.region, place - own.first), own.plane};
  }
};

/// Planes of values that share their strides.
template <plain_data T>
struct plane_set {
  static constexpr int capacity = 27;

  vec<T*, capacity> planes{};
  cell origin{};
  strides step{};

  [[nodiscard]] POLYLBM_HOST_DEVICE T& operator()(cell at, int plane) const {
    return raw_view<T, false>{planes[plane], origin, step}(at);
  }
};

enum class packing { pack, unpack, add };

/// Moves values between a field and a buffer.
template <packing Move, indexed_by_cell Field, buffer_layout Layout, plain_data Packed>
struct packer {
  Field field;
  Layout layout;
  Packed* packed;

  POLYLBM_HOST_DEVICE static void move(std::remove_reference_t<decltype(field(cell{}, 0))>& value,
                                       Packed& in_buffer) {
    if constexpr (Move == packing::pack) in_buffer = value;
    if constexpr (Move == packing::unpack) value = in_buffer;
    if constexpr (Move == packing::add) value += in_buffer;
  }

  POLYLBM_HOST_DEVICE void operator()(std::int64_t index) const {
    const packed_value found = layout.locate(layout.first() + index);
    move(field(found.at, found.plane), packed[layout.first() + index]);
  }
};

/// One launch for all pieces, with a thread for each value.
template <packing Move, backend Backend, indexed_by_cell Field, buffer_layout Layout, plain_data Packed>
void move_packed(Backend backend, const Field& field, const Layout& layout, Packed* packed) {
  for_each_index(backend, layout.size(), packer<Move, Field, Layout, Packed>{field, layout, packed});
}

/// The CPU takes each piece row by row, and so has nothing to locate.
template <packing Move, indexed_by_cell Field, buffer_layout Layout, plain_data Packed>
void move_packed(cpu /*backend*/, const Field& field, const Layout& layout, Packed* packed) {
  for (int k = 0; k < layout.count; ++k) {
    const piece own = layout[k];
    const extents size = own.region.size();
    share_among_threads(size.z, std::int64_t{size.x} * size.y, [&](std::int64_t z) {
      const Field local = field;  // no store can alias a local copy, so it stays in registers
      const std::int64_t spacing = layout.spacing();
      const cell first = own.region.lower + cell{0, 0, static_cast<int>(z)};
      Packed* next = packed + own.first + z * size.x * size.y * spacing;
      for (int y = 0; y < size.y; ++y, next += size.x * spacing) {
        for (int x = 0; x < size.x; ++x)
          packer<Move, Field, Layout, Packed>::move(local(first + cell{x, y, 0}, own.plane), next[x * spacing]);
      }
    });
  }
}

}  // namespace polylbm::detail
