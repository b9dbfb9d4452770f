#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/field/blocks.hpp>
#include <polylbm/field/field_view.hpp>
#include <polylbm/field/state/reader.hpp>
#include <polylbm/field/state/writer.hpp>
#include <polylbm/grid/domain.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace polylbm::detail {

POLYLBM_HOST_DEVICE constexpr std::uint8_t as_flag(bool value) { return value ? 1 : 0; }

inline void append(std::vector<int>& table, cell at) { table.insert(table.end(), {at.x, at.y, at.z}); }

template <int Size>
void append(std::vector<double>& table, const vec<double, Size>& row) {
  table.insert(table.end(), row.elements, row.elements + Size);
}

template <int Size>
vec<double, Size> row_of(const std::vector<double>& table, std::size_t row) {
  return generate<vec<double, Size>>([&](int k) { return table[row * Size + k]; });
}

POLYLBM_OUT_OF_LINE inline void put_cells(state_writer& out, const std::string& solver, extents cells) {
  out.put(solver + "/cells", std::vector{cells.x, cells.y, cells.z});
}

POLYLBM_OUT_OF_LINE inline void admit_cells(const state_reader& in, const std::string& solver, extents cells) {
  if (!in.has(solver + "/cells")) in.refuse("it holds no ", solver);
  const std::vector<int> sides = in.numbers<int>(solver + "/cells", {3});
  const extents found{sides[0], sides[1], sides[2]};
  if (found != cells) in.refuse("its ", solver, " has ", found, " cells, and this one ", cells);
}

template <plain_data T, int Components>
struct read_view {
  field_view<T, Components> view;

  POLYLBM_HOST_DEVICE vec<T, Components> operator()(cell at) const { return load_vec<T, Components>(view, at); }
};

template <plain_data T, int Components>
struct write_view {
  field_view<T, Components> view;

  POLYLBM_HOST_DEVICE void operator()(cell at, const vec<T, Components>& value) const {
    store_vec(view, at, value);
  }
};

/// A solver's fields, as they lie in its memory.
template <backend Backend>
struct stored_fields {
  Backend backend;
  const domain& parts;

  /// An empty view is left out.
  template <plain_data T, int Components>
  void put(state_writer& out, const std::string& name, const field_view<T, Components>& view) const {
    if (view) out.put(name, parts, source_of(backend, read_view<T, Components>{view}));
  }

  /// Ghosts too.
  template <plain_data T, int Components>
  void read(const state_reader& in, const std::string& name, const field_view<T, Components>& view) const {
    in.read(name, parts.whole(), parts.part().stored,
            sink_of<vec<T, Components>>(backend, write_view<T, Components>{view}));
  }
};

}  // namespace polylbm::detail
