#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/buffer.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/values.hpp>
#include <polylbm/geometry/cell_set.hpp>
#include <polylbm/geometry/placement.hpp>
#include <polylbm/geometry/spatial.hpp>
#include <polylbm/geometry/surface.hpp>

#include <concepts>
#include <cstdint>
#include <type_traits>
#include <vector>

namespace polylbm::detail {

/// A cell of a patch: where it lies in the box, and where in an array over the patch's window.
struct patch_cell {
  cell at;
  std::int64_t index;
};

/// One value, or one for each cell of a patch's window.
struct prescribed {
  vec<double> uniform{};
  const vec<double>* each = nullptr;

  POLYLBM_HOST_DEVICE vec<double> operator()(patch_cell here) const {
    return each ? each[here.index] : uniform;
  }
};

/// Owns what a `prescribed` refers to.
template <backend Backend>
struct patch_values {
  vec<double> uniform{};
  buffer<vec<double>, Backend> each{};

  [[nodiscard]] prescribed view() const { return {uniform, each.data()}; }
};

struct patch_view {
  placement where;
  box stored;
  const std::uint8_t* mask;

  /// Whether a stored cell is in the patch.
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
      : backend_(backend),
        part_(part),
        where_(cells.where()),
        outline_(cells.outline()),
        mask_(buffer<std::uint8_t, Backend>::queued_from(backend, cells.mask())) {}

  [[nodiscard]] const placement& where() const { return where_; }
  [[nodiscard]] const surface& outline() const { return outline_; }
  [[nodiscard]] patch_view view() const { return {where_, part_.stored, mask_.data()}; }

  /// Visits the cells, ghosts too.
  template <std::invocable<patch_cell> Body>
  void for_each(const Body& body) const {
    for_each_cell(backend_, where_.window, on_patch<Body>{view(), body});
  }

  /// Sums a term over the cells that this rank owns.
  template <std::invocable<patch_cell> Term>
  [[nodiscard]] auto sum(const Term& term) const {
    const box own = intersection(where_.window, grown(where_.period, -part_.ghosts()));
    return reduce(backend_, own, std::invoke_result_t<Term, patch_cell>{}, on_patch<Term>{view(), term},
                  plus{});
  }

  /// Takes a value at each cell, and lets `check` see it. A function runs on the calling thread. It sees
  /// positions in the shape's own coordinates, so that a body turns in one piece across a face of the box.
  [[nodiscard]] POLYLBM_OUT_OF_LINE patch_values<Backend> sample(
      const spatial<3>& value, function_ref<void(const vec<double>&)> check) const {
    if (!value.function) {
      check(value.uniform);
      return {value.uniform};
    }
    std::vector<std::uint8_t> mask(mask_.size());
    mask_.download(mask);
    std::vector<vec<double>> each(mask.size());
    in_memory_order(where_.window, [&](cell at) {
      if (mask[where_.index(at)] != 0)
        check(each[where_.index(at)] = value.function(position_of(where_.unwrapped(at))));
    });
    return {{}, {backend_, each}};
  }

 private:
  Backend backend_;
  box_part part_;
  placement where_;
  surface outline_;
  buffer<std::uint8_t, Backend> mask_;
};

}  // namespace polylbm::detail
