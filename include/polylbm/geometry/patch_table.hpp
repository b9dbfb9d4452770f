#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/field/state/fields.hpp>
#include <polylbm/geometry/cell_set.hpp>
#include <polylbm/geometry/fractions.hpp>
#include <polylbm/geometry/patch.hpp>
#include <polylbm/geometry/spatial.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

// Walls, boundaries and the places of reactions are sets of cells, some with a vector at each. They are stored
// as rows of a table, in the coordinates of their shapes, with their masks one after another.

namespace polylbm::detail {

struct read_mask {
  patch_view cells;

  POLYLBM_HOST_DEVICE vec<std::uint8_t, 1> operator()(cell at) const { return {as_flag(cells.contains(at))}; }
};

struct read_patch_value {
  patch_view cells;
  const vec<double>* values;

  POLYLBM_HOST_DEVICE vec<double> operator()(cell at) const {
    return cells.contains(at) ? values[cells.where.index(cells.where.image_of(at))] : vec<double>{};
  }
};

/// A surface as a row of numbers.
struct surface_row : vec<double, 17> {
  static surface_row of(const surface& given) {
    surface_row row{1.0 * static_cast<int>(given.kind), given.inverted ? 1.0 : 0.0,
                    given.along_axes ? 1.0 : 0.0, given.radius, given.half_length};
    for (int a = 0; a < 3; ++a) {
      row[5 + a] = given.centre[a];
      row[8 + a] = given.along[a];
      row[11 + a] = given.period[a];
      row[14 + a] = given.farthest[a];
    }
    return row;
  }

  [[nodiscard]] surface read() const {
    const auto whole = [&](int k, double most) {
      if (!(elements[k] >= 0 && elements[k] <= most)) fail("column ", k, " of a surface is ", elements[k]);
      return static_cast<int>(elements[k]);
    };
    const auto vector_at = [&](int k) { return vec<double>{elements[k], elements[k + 1], elements[k + 2]}; };
    const auto cell_at = [&](int k, double most) {
      return cell{whole(k, most), whole(k + 1, most), whole(k + 2, most)};
    };
    return {static_cast<surface::form>(whole(0, static_cast<int>(surface::form::cuboid))),
            elements[1] != 0,
            vector_at(5),
            vector_at(8),
            elements[3],
            elements[4],
            cell_at(11, largest_coordinate),
            cell_at(14, 1000),
            elements[2] != 0};
  }
};

template <backend Backend>
class patch_table {
 public:
  patch_table(Backend backend, const domain& parts)
      : backend_(backend), parts_(std::make_shared<shares>(shares_of(parts))) {}

  /// Collective.
  POLYLBM_OUT_OF_LINE void add(const patch<Backend>& cells, const prescribed& value = {}) {
    const placement& where = cells.where();
    const box window = whole_window(where, parts_->ranks);
    const bool varies = parts_->ranks.any(value.each != nullptr);
    for (const cell corner : {where.frame.lower, window.lower, window.upper}) append(places_, corner);
    append(uniform_, value.uniform);
    append(surfaces_, surface_row::of(cells.outline()));
    varies_.push_back(as_flag(varies));
    masks_.push_back({parts_, window, source_of(backend_, read_mask{cells.view()})});
    if (varies)
      values_.push_back({parts_, window, source_of(backend_, read_patch_value{cells.view(), value.each})});
  }

  POLYLBM_OUT_OF_LINE void put(state_writer& out, const std::string& group) const {
    out.put(group + "/place", places_, 9);
    out.put(group + "/value", uniform_, 3);
    out.put(group + "/surface", surfaces_, surface_row::size);
    out.put(group + "/varies", varies_);
    out.put(group + "/masks", {type_of<std::uint8_t>, {cells_in(masks_)}}, masks_);
    out.put(group + "/values", {type_of<double>, {cells_in(values_), 3}}, values_);
  }

 private:
  static std::uint64_t cells_in(const std::vector<spread_array>& arrays) {
    std::uint64_t cells = 0;
    for (const spread_array& each : arrays) cells += each.region.volume();
    return cells;
  }

  Backend backend_;
  std::shared_ptr<const shares> parts_;
  std::vector<int> places_;
  std::vector<double> uniform_;
  std::vector<double> surfaces_;
  std::vector<std::uint8_t> varies_;
  std::vector<spread_array> masks_;
  std::vector<spread_array> values_;
};

/// What a rank stores of an array over a window.
template <vec_like Value>
class window_values {
 public:
  window_values(const state_reader& in, const dataset& from, std::uint64_t first, const box& window,
                const box_part& part) {
    for_each_overlap(part.whole.size(), part.stored, claim{{}, window},
                     [&](const box& /*from*/, const box& to) {
                       std::vector<Value>& values = pieces_.emplace_back(to, to.volume()).second;
                       in.read_block(from, first, window, to, type_of<typename Value::value_type>, Value::size,
                                     reinterpret_cast<std::byte*>(values.data()));
                     });
  }

  Value operator()(cell at) const {
    for (const auto& [cells, values] : pieces_) {
      if (cells.contains(at)) return values[flat_index(cells, at)];
    }
    return {};
  }

 private:
  std::vector<std::pair<box, std::vector<Value>>> pieces_;
};

/// One row of a table, as `add_wall` and `add_boundary` take it.
struct stored_patch {
  cell_set cells;
  spatial<3> value;
};

/// Calls `take(row, stored_patch)` for each row. Collective.
template <on_demand = void>
void read_patches(const state_reader& in, const std::string& group, std::uint64_t rows, const box_part& part,
                  function_ref<void(std::size_t, const stored_patch&)> take) {
  const std::vector<int> places = in.numbers<int>(group + "/place", {rows, 9});
  const std::vector<double> uniform = in.numbers<double>(group + "/value", {rows, 3});
  const std::vector<std::uint8_t> varies = in.numbers<std::uint8_t>(group + "/varies", {rows});
  const std::vector<double> surfaces = in.has(group + "/surface")  // version 1 has none
                                           ? in.numbers<double>(group + "/surface", {rows, surface_row::size})
                                           : std::vector<double>(rows * surface_row::size);
  const auto corner = [&](std::size_t row, int k) {
    const int* const found = &places[9 * row + 3 * k];
    if (std::any_of(found, found + 3, [](int at) { return std::abs(1.0 * at) > 2 * largest_coordinate; }))
      in.refuse("row ", row, " of '", group, "' lies too far out");
    return cell{found[0], found[1], found[2]};
  };
  std::vector<std::uint64_t> mask_starts{0};
  std::vector<std::uint64_t> value_starts{0};
  for (std::size_t row = 0; row < rows; ++row) {
    const box window{corner(row, 1), corner(row, 2)};
    require_inside(window, moved(part.whole, corner(row, 0)));
    mask_starts.push_back(mask_starts.back() + window.volume());
    value_starts.push_back(value_starts.back() + (varies[row] != 0 ? window.volume() : 0));
  }
  const dataset& masks = in.require(group + "/masks", type_of<std::uint8_t>, {mask_starts.back()});
  const dataset& values = in.require(group + "/values", type_of<double>, {value_starts.back(), 3});

  for (std::size_t row = 0; row < rows; ++row) {
    take(row, in.ranks().agreed([&] {
      const box window{corner(row, 1), corner(row, 2)};
      const window_values<vec<std::uint8_t, 1>> mask(in, masks, mask_starts[row], window, part);
      stored_patch found{
          {part, moved(part.whole, corner(row, 0)), window, marking([&](cell at) { return mask(at)[0] != 0; }),
           surface_row{row_of<surface_row::size>(surfaces, row)}.read()},
          to_result(row_of<3>(uniform, row))};
      if (varies[row] == 0) return found;
      const auto each =
          std::make_shared<window_values<vec<double>>>(in, values, value_starts[row], window, part);
      found.value.function = [each](const Eigen::Vector3d& centre) {
        const Eigen::Vector3i at = centre.array().floor().cast<int>();
        return to_result((*each)({at.x(), at.y(), at.z()}));
      };
      return found;
    }));
  }
}

/// The handles of a table's rows, which rise.
template <on_demand = void>
std::vector<std::uint64_t> read_handles(const state_reader& in, const std::string& group) {
  std::vector<std::uint64_t> handles =
      in.numbers<std::uint64_t>(group + "/handle", {in.rows(group + "/handle")});
  if (std::ranges::adjacent_find(handles, std::greater_equal{}) != handles.end() ||
      (!handles.empty() &&
       (handles.front() == 0 || handles.back() > in.value<std::uint64_t>(group + "/last_handle"))))
    in.refuse("the handles of '", group, "' do not rise from 1 to its last_handle");
  return handles;
}

}  // namespace polylbm::detail
