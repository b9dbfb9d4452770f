#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/buffer.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/core/values.hpp>
#include <polylbm/field/planar_array.hpp>
#include <polylbm/geometry/cell_set.hpp>
#include <polylbm/geometry/patch.hpp>
#include <polylbm/physics/fluid/equilibrium.hpp>
#include <polylbm/lb/lattice.hpp>
#include <polylbm/lb/checks/resolution.hpp>
#include <polylbm/geometry/links.hpp>
#include <polylbm/lb/walls/map.hpp>
#include <polylbm/grid/domain.hpp>

#include <algorithm>
#include <atomic>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

namespace polylbm {

/// Names a wall of one fluid, until it is removed. A default handle names none.
struct wall {
  std::uint64_t id = 0;

  friend bool operator==(const wall&, const wall&) = default;
};

namespace detail {

/// A wall's velocity: one vector, or a function of position.
template <class Motion>
concept wall_velocity = std::same_as<Motion, vector3> || function_of_position<Motion, 3>;

template <wall_velocity Motion>
auto label_of_motion([[maybe_unused]] const Motion& velocity) {
  return printed_by([&](std::ostream& out) {
    if constexpr (std::same_as<Motion, vector3>) out << " moving at " << velocity;
  });
}

/// Gives a wall its cells: all of them, or only those that `previous` owns.
struct claim_cells {
  raw_view<wall_slot, true> owners;
  wall_slot slot;
  wall_slot previous;

  POLYLBM_HOST_DEVICE void operator()(patch_cell here) const {
    if (previous == no_wall || owners(here.at) == previous) owners(here.at) = slot;
  }
};

/// Turns a wall's cells into fluid at equilibrium, of the reference density and with the wall's velocity.
template <population_view View>
struct free_cells {
  lattice_view<View> lattice;
  wall_slot slot;

  POLYLBM_HOST_DEVICE void operator()(cell image) const {
    const cell at = wrapped(lattice.populations.stored(), image);
    if (lattice.walls.owners(at) != slot) return;
    fluid_cell<View>(lattice, at).set_flow(0, lattice.walls.velocity(at));
    lattice.walls.owners(at) = no_wall;
  }
};

struct count_wall {
  wall_map walls;

  POLYLBM_HOST_DEVICE std::int64_t operator()(cell at) const { return walls.is_wall(at) ? 1 : 0; }
};

inline std::uint64_t new_layout() {
  static std::atomic<std::uint64_t> last = 0;
  return ++last;
}

/// The walls of a fluid. Each is kept as its cells and their velocities; the latest one over a cell owns it.
/// A change costs time in proportion to its wall, and the links are found again once, by the next step. Each
/// rank keeps the part that it stores.
template <stencil S, std::floating_point Real, backend Backend>
class walls {
 public:
  /// A wall must rest, or reach the `least_speed` that the populations resolve.
  walls(Backend backend, domain parts, double least_speed)
      : backend_(backend), parts_(std::move(parts)), least_speed_(least_speed) {}

  template <wall_velocity Motion>
  wall add(const cell_set& solid, const Motion& velocity) {
    record added = parts_.ranks().agreed([&] {
      record made{.cells = {backend_, parts_.part(), solid}};
      made.motion = sample(made, velocity);
      return made;
    });
    require_resolved(added.motion);
    parts_.ranks().agree([&] {
      if (free_slots_.empty()) add_slots();
      if (!owners_) owners_ = planar_array<wall_slot, 1, Backend>(backend_, parts_.part());
    });

    added.slot = free_slots_.back();
    const record& kept = records_.emplace(last_id_ + 1, std::move(added)).first->second;
    free_slots_.pop_back();
    publish(kept, sizeof(wall_row));
    claim(kept, no_wall);
    links_stale_ = true;
    layout_ = new_layout();
    return {++last_id_};
  }

  template <wall_velocity Motion>
  void set_velocity(wall handle, const Motion& velocity) {
    record& changed = find(records_, handle);
    sampled_motion motion = parts_.ranks().agreed([&] { return sample(changed, velocity); });
    require_resolved(motion);
    changed.motion = std::move(motion);
    publish(changed, sizeof(wall_motion));
  }

  /// Earlier walls take back the cells that they cover, the latest first; the rest become fluid.
  template <population_view View>
  void remove(wall handle, const lattice_view<View>& lattice) {
    const record& removed = find(records_, handle);
    for (auto earlier = std::make_reverse_iterator(records_.find(handle.id)); earlier != records_.rend();
         ++earlier) {
      if (earlier->second.cells.where().overlaps(removed.cells.where().window))
        claim(earlier->second, removed.slot);
    }
    for_each_cell(backend_, removed.cells.where().window, free_cells<View>{lattice, removed.slot});
    free_slots_.push_back(removed.slot);
    records_.erase(handle.id);
    links_stale_ = true;
    layout_ = new_layout();
    if (records_.empty()) reset();
  }

  /// Finds the links if walls have come or gone. The pass after it allocates nothing.
  void prepare() {
    if (!links_stale_) return;
    parts_.ranks().agree([&] { links_ = {backend_, map(), parts_.part(), rows_.size()}; });
    for (auto& [id, each] : records_) each.linked = true;
    links_stale_ = false;
  }

  template <in_flight_view View>
  void reflect(const View& populations) {
    links_.reflect_all(backend_, populations, has_moved_ ? rows_.data() : nullptr);
  }

  /// From the links and from particles, in the last step.
  [[nodiscard]] wall_load load_on(wall handle, const vec<double>& pivot, double reference_density,
                                  std::uint64_t step) const {
    const record& loaded = find(records_, handle);
    const placement& where = loaded.cells.where();
    const vec<double> corner = to_vec<double>(where.frame.lower);
    const wall_load sum = parts_.ranks().combine(
        receipts_of(handle).in(step) +
        (loaded.linked ? links_.load_on(backend_, loaded.slot, where, corner, reference_density)
                       : wall_load{}));
    return load_of({sum[0], sum[1], sum[2]}, corner - pivot) + wall_load{0, 0, 0, sum[3], sum[4], sum[5]};
  }

  /// This rank's.
  [[nodiscard]] wall_receipts receipts_of(wall handle) const {
    wall_row row;
    rows_.download(std::span(&row, 1), find(records_, handle).slot);
    return row.receipts;
  }

  void set_receipts(wall handle, const wall_receipts& receipts) {
    publish(find(records_, handle), sizeof(wall_row), receipts);
  }

  [[nodiscard]] auto begin() const { return records_.begin(); }
  [[nodiscard]] auto end() const { return records_.end(); }

  /// The next wall gets the one after it.
  [[nodiscard]] std::uint64_t last_handle() const { return last_id_; }
  void set_last_handle(std::uint64_t id) { last_id_ = id; }

  [[nodiscard]] bool touch(const box& region) const {
    return !records_.empty() && parts_.total(backend_, region, std::int64_t{0}, count_wall{map()}) > 0;
  }

  [[nodiscard]] wall_map map() const {
    return {unchecked<true>(owners_.view()), rows_.data(), static_cast<std::int64_t>(rows_.size())};
  }

  /// Differs for any two sets of wall cells, also of different fluids. It is 0 without walls.
  [[nodiscard]] std::uint64_t layout() const { return layout_; }

  [[nodiscard]] double fastest() const {
    double speed = 0;
    for (const auto& [id, each] : records_) speed = std::max(speed, each.motion.fastest);
    return parts_.ranks().combine(speed, std::ranges::max);
  }

  [[nodiscard]] std::size_t bytes() const {
    std::size_t total = owners_.bytes() + rows_.bytes() + links_.bytes();
    for (const auto& [id, each] : records_) total += each.cells.bytes() + each.motion.per_cell.bytes();
    return total;
  }

 private:
  struct sampled_motion {
    vec<double> uniform{};
    buffer<vec<double>, Backend> per_cell{};
    double fastest = 0;
  };

  struct record {
    patch<Backend> cells;
    sampled_motion motion{};
    wall_slot slot = no_wall;
    bool linked = false;  ///< whether a step has run since it was added
  };

  static auto& find(auto& records, wall handle) {
    const auto found = records.find(handle.id);
    if (found == records.end())
      fail("wall ", handle.id, " does not exist; it was removed, or never added here");
    return found->second;
  }

  static double checked_speed(const vec<double>& velocity) {
    require_vector<S, Real>("the wall's velocity", velocity);
    return length_of(velocity);
  }

  void require_resolved(const sampled_motion& motion) const {
    require_at_least("the wall's speed", parts_.ranks().combine(motion.fastest, std::ranges::max),
                     least_speed_);
  }

  static sampled_motion sample(const record& /*solid*/, const vector3& velocity) {
    return {.uniform = velocity, .fastest = checked_speed(velocity)};
  }

  /// The function sees positions in the shape's own coordinates, so a body turns in one piece across a face.
  template <function_of_position<3> Function>
  [[nodiscard]] sampled_motion sample(const record& solid, const Function& velocity) const {
    double fastest = 0;
    auto velocities = solid.cells.sample([&](cell at) {
      const vec<double> value = vector3(velocity(position_of(at)));
      fastest = std::max(fastest, checked_speed(value));
      return value;
    });
    return {.per_cell = std::move(velocities), .fastest = fastest};
  }

  /// Writes the start of a wall's row: its motion alone, or its receipts too.
  void publish(const record& solid, std::size_t size, const wall_receipts& receipts = {}) {
    const wall_row row{{solid.motion.per_cell.data(), solid.motion.uniform, solid.cells.where()}, receipts};
    copy(backend_, rows_.data() + solid.slot, &row, size);
    has_moved_ = has_moved_ || solid.motion.fastest > 0;
  }

  void claim(const record& solid, wall_slot previous) {
    solid.cells.for_each(claim_cells{map().owners, solid.slot, previous});
  }

  /// Doubles the table of rows.
  void add_slots() {
    const auto old_size = static_cast<wall_slot>(rows_.size());
    if (old_size > most_walls) fail<std::length_error>("a fluid can hold at most ", most_walls, " walls");
    std::vector<wall_row> table(std::max(2 * old_size, 8U));
    rows_.download(std::span(table).first(old_size));
    free_slots_.reserve(table.size());
    rows_ = buffer<wall_row, Backend>(backend_, table);
    for (auto slot = static_cast<wall_slot>(table.size()) - 1; slot >= std::max(old_size, 1U); --slot) {
      free_slots_.push_back(slot);
    }
  }

  /// Without walls a fluid holds nothing for them.
  void reset() {
    const std::uint64_t last_id = last_id_;
    *this = walls(backend_, parts_, least_speed_);
    last_id_ = last_id;
  }

  Backend backend_;
  domain parts_;
  double least_speed_;
  std::map<std::uint64_t, record> records_;  ///< by handle, so in the order of adding
  std::uint64_t last_id_ = 0;
  std::uint64_t layout_ = 0;
  std::vector<wall_slot> free_slots_;
  planar_array<wall_slot, 1, Backend> owners_;
  buffer<wall_row, Backend> rows_;
  wall_links<S, Real, Backend> links_;
  bool links_stale_ = false;
  bool has_moved_ = false;
};

}  // namespace detail
}  // namespace polylbm
