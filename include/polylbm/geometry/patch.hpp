#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/buffer.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/geometry/cell_set.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace polylbm::detail {

/// A cell of a patch: where it lies in the box, and where in an array over the patch's window.
struct patch_cell {
  cell at;
  std::int64_t index;
};

struct patch_view {
  placement where;
  box stored;
  const std::uint8_t* mask;

  /// For a stored cell.
  [[nodiscard]] POLYLBM_HOST_DEVICE bool contains(cell at) const {
    const cell image = where.image_of(at);
    return where.window.contains(image) && mask[where.index(image)] != 0;
  }
};

/// Calls the body for a cell of the window if it is in the patch; else the result is zero.
template <std::invocable<patch_cell> Body>
struct on_patch {
  patch_view cells;
  Body body;

  POLYLBM_HOST_DEVICE std::invoke_result_t<Body, patch_cell> operator()(cell image) const {
    const std::int64_t index = cells.where.index(image);
    if (cells.mask[index] == 0) return std::invoke_result_t<Body, patch_cell>();
    return body(patch_cell{wrapped(cells.stored, image), index});
  }
};

/// A `cell_set` in the backend's memory.
template <backend Backend>
class patch {
 public:
  patch(Backend backend, const box_part& part, const cell_set& cells)
      : backend_(backend), part_(part), where_(cells.where()), mask_(backend, cells.mask()) {}

  [[nodiscard]] const placement& where() const { return where_; }
  [[nodiscard]] patch_view view() const { return {where_, part_.stored, mask_.data()}; }
  [[nodiscard]] std::size_t bytes() const { return mask_.bytes(); }

  /// Ghosts too.
  template <std::invocable<patch_cell> Body>
  void for_each(const Body& body) const {
    for_each_cell(backend_, where_.window, on_patch<Body>{view(), body});
  }

  /// Over the rank's own cells.
  template <std::invocable<patch_cell> Term>
  [[nodiscard]] auto sum(const Term& term) const {
    const box own = intersection(where_.window, grown(where_.period, -part_.ghosts()));
    return reduce(backend_, own, std::invoke_result_t<Term, patch_cell>{}, on_patch<Term>{view(), term},
                  plus{});
  }

  /// An array over the window, with `value(cell)` in the patch. It runs on the calling thread, and sees the
  /// cells in the shape's own coordinates.
  template <std::invocable<cell> Value, class T = std::invoke_result_t<Value, cell>>
  [[nodiscard]] buffer<T, Backend> sample(const Value& value) const {
    std::vector<std::uint8_t> mask(mask_.size());
    mask_.download(mask);
    std::vector<T> values(mask.size());
    in_memory_order(where_.window, [&](cell at) {
      if (mask[where_.index(at)] != 0) values[where_.index(at)] = value(where_.unwrapped(at));
    });
    return {backend_, values};
  }

 private:
  Backend backend_;
  box_part part_;
  placement where_;
  buffer<std::uint8_t, Backend> mask_;
};

}  // namespace polylbm::detail
