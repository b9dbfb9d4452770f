#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/field/field_view.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

// Packing for a caller that does its own communication. A side is one of the 26 steps to a neighbour. A buffer
// has the component fastest, then x, y and z. The calls only queue their work, and return the bytes that it
// takes.

namespace polylbm {
namespace detail {

/// The caller's buffer: a container or span of any numbers, or a pointer and a size in bytes.
template <class Void>
  requires std::is_void_v<Void>
struct byte_range {
  Void* data;
  std::size_t size;

  byte_range(Void* first, std::size_t bytes) : data(first), size(bytes) {}

  template <class Range>
    requires requires(Range& range) {
      { range.data() } -> std::convertible_to<Void*>;
      range.size();
    }
  byte_range(Range&& range) : data(range.data()), size(range.size() * sizeof(*range.data())) {}
};

enum class halo_part { inside, ghosts };

/// Along the axes that the side does not cross, it spans the cells without their ghosts.
inline box halo_slab(const box& cells, const box& stored, cell side, int thickness, halo_part part) {
  if (cells.empty()) fail("the view is empty; it must be made from the caller's array");
  if (side == cell{} || !box{{-1, -1, -1}, {2, 2, 2}}.contains(side))
    fail("the side is ", side, "; it must be a step to one of the 26 neighbours");
  if (thickness < 1) fail("the halo's thickness is ", thickness, "; it must be 1 or greater");
  box slab = cells;
  for (int a = 0; a < 3; ++a) {
    if (side[a] == 0) continue;
    const int layers = cells.lower[a] - stored.lower[a];
    if (thickness > layers || thickness > cells.size()[a]) {
      fail("the view has ", layers, " ghost layers and ", cells.size()[a], " cells along ", "xyz"[a], "; side ",
           side, " needs at least ", thickness, " of each");
    }
    const int face = side[a] > 0 ? cells.upper[a] : cells.lower[a];
    slab.lower[a] = (side[a] > 0) == (part == halo_part::ghosts) ? face : face - thickness;
    slab.upper[a] = slab.lower[a] + thickness;
  }
  return slab;
}

template <int Count>
struct all_components {
  static constexpr int count = Count;

  POLYLBM_HOST_DEVICE int operator[](int k) const { return k; }
};

template <class List>
concept component_list = requires(const List& list) {
  { list.count } -> std::convertible_to<int>;
  { list[0] } -> std::convertible_to<int>;
};

/// Some components of a box of cells, with the component fastest.
template <component_list List>
struct interleaved_pieces {
  box slab;
  List components;
  int count;

  piece operator[](int k) const { return {slab, components[k], k}; }
  [[nodiscard]] POLYLBM_HOST_DEVICE std::int64_t first() const { return 0; }
  [[nodiscard]] std::int64_t size() const { return slab.volume() * count; }
  [[nodiscard]] std::int64_t spacing() const { return count; }

  [[nodiscard]] POLYLBM_HOST_DEVICE packed_value locate(std::int64_t place) const {
    return {cell_in_memory(slab, place / count), components[static_cast<int>(place % count)]};
  }
};

/// Some components of the cells on one side of a view.
template <plain_data T, component_list List>
class halo {
 public:
  template <int Components>
  halo(const field_view<T, Components>& view, cell side, int thickness, halo_part part, const List& components)
      : field_(unchecked<false>(view)),
        layout_{halo_slab(view.cells(), view.stored(), side, thickness, part), components, components.count} {}

  [[nodiscard]] std::size_t bytes() const { return layout_.size() * sizeof(T); }

  template <packing Move, backend Backend, class Void>
  std::size_t move(Backend backend, byte_range<Void> buffer) const {
    using packed = std::conditional_t<Move == packing::pack, std::remove_const_t<T>, const T>;
    if (buffer.size < bytes()) fail("the buffer has ", buffer.size, " bytes; this halo needs ", bytes());
    if (bytes() == 0) return 0;
    if (reinterpret_cast<std::uintptr_t>(buffer.data) % alignof(T) != 0)
      fail("the buffer is misaligned; it must start at a multiple of ", alignof(T), " bytes");
    require_addressed(backend, "buffer", buffer.data);
    move_packed<Move>(backend, field_, layout_, static_cast<packed*>(buffer.data));
    return bytes();
  }

 private:
  raw_view<T, false> field_;
  interleaved_pieces<List> layout_;
};

template <plain_data T, int Components>
halo<T, all_components<Components>> whole_halo(const field_view<T, Components>& view, cell side, int thickness,
                                               halo_part part) {
  return {view, side, thickness, part, {}};
}

}  // namespace detail

namespace kernel {

/// In bytes. It is the same for the opposite side.
template <detail::plain_data T, int Components>
[[nodiscard]] std::size_t packed_size(const field_view<T, Components>& view, cell side, int thickness = 1) {
  return detail::whole_halo(view, side, thickness, detail::halo_part::inside).bytes();
}

/// Reads the slab inside that side. The neighbour there unpacks it with `-side`.
template <backend Backend, detail::plain_data T, int Components>
std::size_t pack(Backend backend, const field_view<T, Components>& view, cell side,
                 detail::byte_range<void> buffer, int thickness = 1) {
  return detail::whole_halo(view, side, thickness, detail::halo_part::inside)
      .template move<detail::packing::pack>(backend, buffer);
}

/// Fills the ghosts on that side.
template <backend Backend, detail::plain_data T, int Components>
std::size_t unpack(Backend backend, const field_view<T, Components>& view, cell side,
                   detail::byte_range<const void> buffer, int thickness = 1) {
  return detail::whole_halo(view, side, thickness, detail::halo_part::ghosts)
      .template move<detail::packing::unpack>(backend, buffer);
}

/// Reads the ghosts on that side, such as forces that were spread there, and leaves them as they are. The
/// neighbour takes them by `unpack_add` with `-side`.
template <backend Backend, detail::plain_data T, int Components>
std::size_t pack_ghosts(Backend backend, const field_view<T, Components>& view, cell side,
                        detail::byte_range<void> buffer, int thickness = 1) {
  return detail::whole_halo(view, side, thickness, detail::halo_part::ghosts)
      .template move<detail::packing::pack>(backend, buffer);
}

/// Adds to the slab inside that side. The slabs of different sides overlap, so use one stream for all.
template <backend Backend, detail::plain_data T, int Components>
std::size_t unpack_add(Backend backend, const field_view<T, Components>& view, cell side,
                       detail::byte_range<const void> buffer, int thickness = 1) {
  return detail::whole_halo(view, side, thickness, detail::halo_part::inside)
      .template move<detail::packing::add>(backend, buffer);
}

}  // namespace kernel
}  // namespace polylbm
