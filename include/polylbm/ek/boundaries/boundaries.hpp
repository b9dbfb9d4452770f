#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/buffer.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/ek/boundaries/conditions.hpp>
#include <polylbm/field/planar_array.hpp>
#include <polylbm/geometry/patch.hpp>
#include <polylbm/lb/walls/map.hpp>
#include <polylbm/grid/domain.hpp>

#include <cstddef>
#include <cstdint>
#include <map>
#include <utility>

namespace polylbm::detail {

/// One value, or one for each cell of a patch's window.
struct prescribed {
  vec<double> uniform{};
  const vec<double>* each = nullptr;

  POLYLBM_HOST_DEVICE vec<double> operator()(patch_cell here) const {
    return each ? each[here.index] : uniform;
  }
};

/// Writes the first components of a value into the cells of a patch.
template <plain_data T, int Components>
struct paint {
  field_view<T, Components> target;
  prescribed value;

  POLYLBM_HOST_DEVICE void operator()(patch_cell here) const {
    unrolled<Components>([&](int k) { target(here.at, k) = static_cast<T>(value(here)[k]); });
  }
};

template <plain_data T>
struct fill_cell {
  field_view<T> target;
  T value;

  POLYLBM_HOST_DEVICE void operator()(cell at) const { target(at) = value; }
};

/// What stands in a cell. Without a view, nothing does.
struct obstacles {
  enum bit : std::uint8_t { fluid_wall = 1, solid = 2 };

  field_view<std::uint8_t> bits;

  POLYLBM_HOST_DEVICE std::uint8_t operator()(cell at) const { return bits ? bits(at) : 0; }
};

struct copy_walls {
  field_view<std::uint8_t> bits;
  wall_map walls;

  POLYLBM_HOST_DEVICE void operator()(cell at) const {
    bits(at) = walls.is_wall(at) ? obstacles::fluid_wall : 0;
  }
};

struct wall_differs {
  obstacles standing;
  wall_map walls;

  POLYLBM_HOST_DEVICE std::int64_t operator()(cell at) const {
    return walls.is_wall(at) == ((standing(at) & obstacles::fluid_wall) != 0) ? 0 : 1;
  }
};

struct mark_solid {
  field_view<std::uint8_t> bits;

  POLYLBM_HOST_DEVICE void operator()(cell at) const { bits(at) &= obstacles::fluid_wall; }
  POLYLBM_HOST_DEVICE void operator()(patch_cell here) const { bits(here.at) |= obstacles::solid; }
};

template <backend Backend>
struct boundary_values {
  detail::rule rule;
  vec<double> uniform{};
  buffer<vec<double>, Backend> each{};
};

template <backend Backend>
struct boundary_record : boundary_values<Backend> {
  patch<Backend> cells;

  [[nodiscard]] prescribed value() const { return {this->uniform, this->each.data()}; }
};

/// The boundaries of an electrolyte as data, in the order of adding, and the cells that are solid or wall.
template <native_real Real, backend Backend>
class boundaries {
 public:
  using record = boundary_record<Backend>;

  boundaries(Backend backend, domain parts) : backend_(backend), parts_(std::move(parts)) {}

  boundary add(const cell_set& solid, const described_condition& condition) {
    record added = ranks().agreed([&] {
      patch<Backend> cells(backend_, parts_.part(), solid);
      return record{sample(cells, condition), std::move(cells)};
    });
    allocate();
    records_.emplace(last_id_ + 1, std::move(added));
    return {++last_id_};
  }

  void set(boundary handle, const described_condition& condition) {
    const record& changed = (*this)[handle];
    auto values = ranks().agreed([&] { return sample(changed.cells, condition); });
    static_cast<boundary_values<Backend>&>(records_.at(handle.id)) = std::move(values);
  }

  void remove(boundary handle) { records_.erase(find(handle)); }

  [[nodiscard]] const record& operator[](boundary handle) const { return find(handle)->second; }
  [[nodiscard]] auto begin() const { return records_.begin(); }
  [[nodiscard]] auto end() const { return records_.end(); }

  /// `layout` names the walls of a fluid.
  [[nodiscard]] bool has_walls(std::uint64_t layout) const { return layout == wall_layout_; }

  void take_walls(const wall_map& walls, std::uint64_t layout) {
    allocate();
    for_each_cell(backend_, parts_.part().stored, copy_walls{bits_.view(), walls});
    wall_layout_ = layout;
  }

  /// Takes the name of walls that stand where the present ones do, and returns whether they do. Collective.
  bool recognise_walls(const wall_map& walls, std::uint64_t layout) {
    if (has_walls(layout)) return true;
    if (wall_layout_ != unknown_layout ||
        parts_.total(backend_, parts_.whole(), std::int64_t{0}, wall_differs{standing(), walls}) > 0)
      return false;
    wall_layout_ = layout;
    return true;
  }

  /// For a checkpoint to write 1 into each wall cell.
  [[nodiscard]] field_view<std::uint8_t> walls_of_unknown_fluid() {
    allocate();
    wall_layout_ = unknown_layout;
    return bits_.view();
  }

  /// The next boundary gets the one after it.
  [[nodiscard]] std::uint64_t last_handle() const { return last_id_; }
  void set_last_handle(std::uint64_t id) { last_id_ = id; }

  /// After any change.
  void mark_solids() {
    if (!bits_) return;
    for_each_cell(backend_, parts_.part().stored, mark_solid{bits_.view()});
    for (const auto& [id, each] : records_) {
      if (each.rule.solid) each.cells.for_each(mark_solid{bits_.view()});
    }
  }

  /// Whether there is or was any boundary or wall.
  [[nodiscard]] bool used() const { return static_cast<bool>(bits_); }
  [[nodiscard]] const team& ranks() const { return parts_.ranks(); }
  [[nodiscard]] obstacles standing() const { return {bits_.view()}; }

  [[nodiscard]] std::size_t bytes() const {
    std::size_t total = bits_.bytes();
    for (const auto& [id, one] : records_) total += one.cells.bytes() + one.each.bytes();
    return total;
  }

 private:
  static constexpr std::uint64_t unknown_layout = ~std::uint64_t{0};

  [[nodiscard]] auto find(boundary handle) const {
    const auto found = records_.find(handle.id);
    if (found == records_.end())
      fail("boundary ", handle.id, " does not exist; it was removed, or never added here");
    return found;
  }

  void allocate() {
    if (!bits_) bits_ = ranks().agreed([&] { return decltype(bits_)(backend_, parts_.part()); });
  }

  static boundary_values<Backend> sample(const patch<Backend>& cells, const described_condition& condition) {
    require_finite<Real>("the total charge", condition.rule.total);
    const auto& function = condition.value.function;
    if (!function) return {condition.rule, condition.checked<Real>(condition.value.uniform)};
    return {condition.rule, {}, cells.sample([&](cell at) {
              return condition.checked<Real>(function(position_of(at)));
            })};
  }

  Backend backend_;
  domain parts_;
  std::map<std::uint64_t, record> records_;
  std::uint64_t last_id_ = 0;
  planar_array<std::uint8_t, 1, Backend> bits_;
  std::uint64_t wall_layout_ = 0;
};

}  // namespace polylbm::detail
