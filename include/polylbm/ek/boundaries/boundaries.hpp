#pragma once

#include <polylbm/backend/algorithms.hpp>
#include <polylbm/backend/backend.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/ek/boundaries/conditions.hpp>
#include <polylbm/ek/boundaries/obstacles.hpp>
#include <polylbm/ek/boundaries/open_ends.hpp>
#include <polylbm/ek/transport/closed_faces.hpp>
#include <polylbm/field/planar_array.hpp>
#include <polylbm/geometry/owners.hpp>
#include <polylbm/geometry/patch.hpp>
#include <polylbm/geometry/solids.hpp>
#include <polylbm/grid/domain.hpp>
#include <polylbm/grid/ghost_exchange.hpp>

#include <algorithm>
#include <cstdint>
#include <set>
#include <utility>
#include <vector>

namespace polylbm::detail {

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

template <backend Backend>
using boundary_record = solid<rule, Backend>;

/// The boundaries of an electrolyte as data, in the order of adding, and the cells that are solid or wall.
template <native_real Real, backend Backend>
class boundaries {
 public:
  using record = boundary_record<Backend>;
  using plane = planar_array<Real, 1, Backend>;

  boundaries(Backend backend, domain parts)
      : backend_(backend),
        parts_(std::move(parts)),
        solids_("boundary", parts_.part().stored),
        ghosts_(backend, parts_) {}

  boundary add(const cell_set& cells, const described_condition& condition) {
    record added = ranks().agreed([&] { return record{{backend_, parts_.part(), cells}}; });
    give(added, condition);
    allocate();
    return {solids_.add(std::move(added))};
  }

  /// A smooth solid stays one.
  void set(boundary handle, const described_condition& condition) {
    record& changed = solids_[handle.id];
    if (!changed.role.is_smooth) return give(changed, condition);
    if (!condition.rule.can_be_smooth())
      fail("boundary ", handle.id,
           " is a smooth solid, which this condition cannot be; remove it, and add another");
    std::vector<vec<double>> old(changed.values.each.size());
    changed.values.each.download(old);
    const placement& where = changed.cells.where();
    give(changed, smoothed(condition, [&](cell at) {
           return old[where.index(wrapped(moved(box(where.frame.size()), where.window.lower), at))][1];
         }));
  }

  void remove(boundary handle) { solids_.remove(handle.id); }

  [[nodiscard]] const record& operator[](boundary handle) const { return solids_[handle.id]; }
  [[nodiscard]] std::set<std::uint64_t> overlapping(const box& window) { return solids_.overlapping(window); }
  [[nodiscard]] auto begin() const { return solids_.begin(); }
  [[nodiscard]] auto end() const { return solids_.end(); }

  /// `layout` names the walls of a fluid.
  [[nodiscard]] bool has_walls(std::uint64_t layout) const { return layout == wall_layout_; }

  void take_walls(const owner_map& walls, std::uint64_t layout) {
    allocate();
    for_each_cell(backend_, parts_.own(), copy_walls{bits_.view(), {walls, parts_.part().stored}});
    ghosts_.fill({bits_.plane()});
    wall_layout_ = layout;
  }

  /// Takes the name of walls that stand where the present ones do, and returns whether they do. Collective.
  bool recognise_walls(const owner_map& walls, std::uint64_t layout) {
    if (has_walls(layout)) return true;
    if (wall_layout_ != unknown_layout ||
        parts_.total(backend_, parts_.whole(), std::int64_t{0},
                     wall_differs{standing(), {walls, parts_.part().stored}}) > 0)
      return false;
    wall_layout_ = layout;
    return true;
  }

  /// A checkpoint writes the fluid's bits into this view.
  [[nodiscard]] field_view<std::uint8_t> walls_of_unknown_fluid() {
    allocate();
    wall_layout_ = unknown_layout;
    return bits_.view();
  }

  [[nodiscard]] std::uint64_t last_handle() const { return solids_.last_handle(); }
  void set_last_handle(std::uint64_t id) { solids_.set_last_handle(id); }

  /// Brings the bits, the room and the open ends up to date after any change, and returns the room before.
  /// Collective.
  plane mark_solids(bool fitted_walls) {
    const box& stored = parts_.part().stored;
    plane before = std::exchange(room_, ranks().agreed([&] {
      return fitted_walls || has_smooth() ? plane(backend_, parts_.part()) : plane();
    }));
    for_each_cell(backend_, stored, mark_solid<Real>{standing(), room()});
    for (const auto& [id, each] : solids_) {
      if (!each.role.solid) continue;
      each.cells.for_each(mark_solid<Real>{standing(), room(),
                                           each.role.is_smooth ? each.values.view() : prescribed{},
                                           each.role.kind == condition_kind::electrode});
    }
    if (room_) {
      for_each_cell(backend_, stored, mark_cut<Real>{standing(), room()});
      ghosts_.fill({bits_.plane()});
    }
    ranks().agree([&] {
      ends_ = select_cells(backend_, parts_.own(), find_open_end{standing(), grid(backend_, parts_.part())});
    });
    has_ends_ = ranks().any(ends_.size() > 0);
    has_smooth_sieve_ =
        has_smooth() && parts_.total(backend_, parts_.whole(), std::int64_t{0}, count_sieve{standing()}) > 0;
    for (int a = 0; a < 3; ++a) {
      const int length = parts_.whole().size()[a];
      between_ends_.lengths[a] = has_ends_ && is_end(a, 0) && is_end(a, length - 1) ? length : 0;
    }
    return before;
  }

  [[nodiscard]] bool has_smooth() const {
    return std::any_of(begin(), end(), [](const auto& each) { return each.second.role.is_smooth; });
  }

  /// Whether the fluid may be flowing through a smooth solid, so that the room of its cells is not the fluid's.
  [[nodiscard]] bool has_smooth_sieve() const { return has_smooth_sieve_; }

  /// Empty unless the walls are fitted.
  [[nodiscard]] const field_view<Real>& room() const { return room_.view(); }

  /// Whether any rank has one.
  [[nodiscard]] bool has_open_ends() const { return has_ends_; }
  [[nodiscard]] const buffer<open_end, Backend>& open_ends() const { return ends_; }
  [[nodiscard]] closed_faces faces_between_ends() const { return between_ends_; }

  /// Whether there is or was any boundary or wall.
  [[nodiscard]] bool used() const { return static_cast<bool>(bits_); }
  [[nodiscard]] const team& ranks() const { return parts_.ranks(); }
  [[nodiscard]] obstacles standing() const { return {bits_.view()}; }

 private:
  static constexpr std::uint64_t unknown_layout = ~std::uint64_t{0};

  void allocate() {
    if (!bits_) bits_ = ranks().agreed([&] { return decltype(bits_)(backend_, parts_.part()); });
  }

  /// Whether a layer of the box has open ends and no fluid. Collective.
  [[nodiscard]] bool is_end(int normal, int coordinate) const {
    const box layer = sheet_of(parts_.whole(), normal, coordinate);
    const auto count = [&](unsigned bits) {
      return parts_.total(backend_, layer, std::int64_t{0}, count_standing{standing(), bits});
    };
    return count(obstacles::open_end) > 0 && count(obstacles::fluid_wall) == layer.volume();
  }

  /// Changes nothing if it throws.
  POLYLBM_OUT_OF_LINE void give(record& given, const described_condition& condition) const {
    given.values = ranks().agreed([&] {
      require_finite<Real>("the total charge", condition.rule.total);
      return given.cells.sample(condition.value,
                                [&](const vec<double>& value) { condition.check<Real>(value); });
    });
    given.role = condition.rule;
  }

  Backend backend_;
  domain parts_;
  solids<rule, Backend> solids_;
  planar_array<std::uint8_t, 1, Backend> bits_;
  ghost_exchange<std::uint8_t, Backend> ghosts_;
  plane room_;
  buffer<open_end, Backend> ends_;
  bool has_ends_ = false;
  bool has_smooth_sieve_ = false;
  closed_faces between_ends_;
  std::uint64_t wall_layout_ = 0;
};

}  // namespace polylbm::detail
