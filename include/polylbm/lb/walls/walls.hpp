#pragma once

#include <polylbm/backend/buffer.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/geometry/links.hpp>
#include <polylbm/geometry/owners.hpp>
#include <polylbm/geometry/solids.hpp>
#include <polylbm/grid/domain.hpp>
#include <polylbm/lb/checks/precision_limits.hpp>
#include <polylbm/lb/walls/loads.hpp>
#include <polylbm/lb/walls/map.hpp>
#include <polylbm/lb/walls/mass_balance.hpp>
#include <polylbm/physics/fluid/bounce_back.hpp>
#include <polylbm/physics/fluid/equilibrium.hpp>

#include <algorithm>
#include <atomic>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <set>
#include <utility>
#include <vector>

namespace polylbm {

/// Names a wall of one fluid, until it is removed. A default handle names none.
struct wall {
  std::uint64_t id = 0;

  friend bool operator==(const wall&, const wall&) = default;
};

namespace detail {

struct count_wall {
  wall_map walls;

  POLYLBM_HOST_DEVICE std::int64_t operator()(cell at) const { return walls.is_wall(at) ? 1 : 0; }
};

inline std::uint64_t new_layout() {
  static std::atomic<std::uint64_t> last = 0;
  return ++last;
}

/// What a fluid keeps of a wall, beside its cells and their velocities.
struct wall_role {
  solid_slot slot = no_solid;
  double top_speed = 0;
  vec<double> area{};  ///< of all its links, once the walls are surveyed
};

/// The walls of a fluid; the latest one over a cell owns it. A change costs time in proportion to its wall, and
/// the next step finds the links again, once for all changes.
template <std::floating_point Real, backend Backend>
class walls {
  using record = solid<wall_role, Backend>;

 public:
  /// A wall must rest, or reach the `least_speed` that the populations resolve.
  walls(Backend backend, domain parts, const velocity_set& stencil, double least_speed)
      : backend_(backend),
        parts_(std::move(parts)),
        stencil_(&stencil),
        least_speed_(least_speed),
        solids_("wall", parts_.part().stored),
        owners_(backend, parts_.part()),
        links_(backend),
        balance_(backend) {}

  wall add(const cell_set& cells, const spatial<3>& velocity) {
    record added = ranks().agreed([&] { return record{{backend_, parts_.part(), cells}}; });
    set_motion(added, velocity);
    ranks().agree([&] {
      owners_.make_room();
      lengthen(backend_, receipts_, owners_.map().slots);
      balance_.allocate();
    });
    added.role.slot = owners_.take_slot();
    publish(added);
    owners_.claim(added.role.slot, added.cells);
    layout_changed();
    return {solids_.add(std::move(added))};
  }

  void set_velocity(wall handle, const spatial<3>& velocity, std::uint64_t step) {
    record& moved = solids_[handle.id];
    set_motion(moved, velocity);
    publish(moved);
    if (links_stale_ || !have_moved_) return;
    if (!surveyed_) return survey(step);
    const double inflow = velocity.function ? inflows(moved.role.slot, 1)[3]
                                            : dot<vec<double>>(moved.role.area, velocity.uniform);
    balance_.set_inflow(handle.id, inflow, step);
  }

  /// Earlier walls take back the cells that they cover, the latest first. `release(window, slot)` must then
  /// turn the rest into fluid.
  void remove(wall handle, function_ref<void(const box&, solid_slot)> release) {
    const box window = solids_[handle.id].cells.where().window;
    const solid_slot slot = solids_[handle.id].role.slot;
    const std::set<std::uint64_t> near = solids_.overlapping(window);
    for (auto id = std::make_reverse_iterator(near.lower_bound(handle.id)); id != near.rend(); ++id)
      owners_.claim(solids_[*id].role.slot, solids_[*id].cells, slot);
    release(window, slot);
    queue_fill(backend_, receipts_.data() + slot, 1, {});
    owners_.free_slot(slot);
    solids_.remove(handle.id);
    layout_changed();
    if (solids_.empty()) reset();
  }

  /// Whether walls have come or gone since `find_links`.
  [[nodiscard]] bool links_are_stale() const { return links_stale_; }

  void find_links(std::uint64_t step) {
    ranks().agree([&] {
      link_list<Backend> found(backend_);
      found.find({*stencil_, owners_.map(), parts_.part()}, link_kind::halfway);
      found.drop_scratch();
      exchanged_ = {backend_, static_cast<std::size_t>(found.view().room)};
      links_ = std::move(found);
    });
    last_linked_ = solids_.last_handle();
    links_stale_ = surveyed_ = false;
    if (have_moved_) survey(step);
  }

  [[nodiscard]] mass_balance<Backend>& balance() { return balance_; }

  [[nodiscard]] link_view links() const { return links_.view(); }

  /// Where the pass records the momentum that each link carried in the last step.
  [[nodiscard]] Real* exchanged() const { return exchanged_.data(); }

  /// Whether any wall has a velocity, or ever had one.
  [[nodiscard]] bool have_moved() const { return have_moved_; }

  /// The load from the links and from particles in the step that has this number, which must be the last one.
  [[nodiscard]] wall_load load_on(wall handle, const vec<double>& pivot, double reference_density,
                                  std::uint64_t step) {
    const record& loaded = solids_[handle.id];
    wall_load own = receipts_of(handle).in(step);
    if (handle.id <= last_linked_) {
      const segments members{links().starts + loaded.role.slot, 1};
      sums_.make_room(backend_, members.room());
      sum_segments(backend_, members,
                   link_load<Real>{*stencil_, links(), map().rows, exchanged(), reference_density},
                   sums_.data());
      const split_load total = sums_.read();
      own = own + (total.coarse + total.fine);
    }
    const wall_load sum = ranks().combine(own);
    const vec<double> corner = to_vec<double>(loaded.cells.where().frame.lower);
    return load_of({sum[0], sum[1], sum[2]}, corner - pivot) + wall_load{0, 0, 0, sum[3], sum[4], sum[5]};
  }

  /// What particles have spread on the cells that this rank has of the wall.
  [[nodiscard]] wall_receipts receipts_of(wall handle) const {
    return receipts_.read(solids_[handle.id].role.slot);
  }

  void set_receipts(wall handle, const wall_receipts& receipts) {
    queue_fill(backend_, receipts_.data() + solids_[handle.id].role.slot, 1, receipts);
  }

  [[nodiscard]] const solids<wall_role, Backend>& all() const { return solids_; }
  void set_last_handle(std::uint64_t id) { solids_.set_last_handle(id); }

  /// Whether a wall has a cell in the box. Collective.
  [[nodiscard]] bool touch(const box& region) const {
    return !solids_.empty() && parts_.total(backend_, region, std::int64_t{0}, count_wall{map()}) > 0;
  }

  [[nodiscard]] wall_map map() const { return {owners_.map(), receipts_.data()}; }

  /// A number that differs for any two sets of wall cells, also of different fluids. It is 0 without walls.
  [[nodiscard]] std::uint64_t layout() const { return layout_; }

  [[nodiscard]] double top_speed() const {
    double speed = 0;
    for (const auto& [id, each] : solids_) speed = std::max(speed, each.role.top_speed);
    return speed;
  }

 private:
  [[nodiscard]] const team& ranks() const { return parts_.ranks(); }

  /// Changes nothing if it throws.
  POLYLBM_OUT_OF_LINE void set_motion(record& solid, const spatial<3>& velocity) const {
    double fastest = 0;
    patch_values<Backend> sampled = ranks().agreed([&] {
      return solid.cells.sample(velocity, [&](const vec<double>& value) {
        require_vector<Real>("the wall's velocity", value, stencil_->dimensions);
        fastest = std::max(fastest, length_of(value));
      });
    });
    fastest = ranks().combine(fastest, std::ranges::max);
    require_at_least("the wall's speed", fastest, least_speed_);
    solid.values = std::move(sampled);
    solid.role.top_speed = fastest;
  }

  void publish(const record& solid) {
    owners_.describe(solid.role.slot, solid.cells, solid.values.view(), link_kind::halfway);
    have_moved_ = have_moved_ || solid.role.top_speed > 0;
  }

  /// The sums of `link_inflow` for some slots, one after another. Collective.
  [[nodiscard]] POLYLBM_OUT_OF_LINE std::vector<double> inflows(solid_slot first, std::int64_t count) {
    const segments members{links().starts + first, count};
    inflow_sums_.make_room(backend_, members.room());
    sum_segments(backend_, members, link_inflow{*stencil_, links(), map().rows}, inflow_sums_.data());
    std::vector<double> sums(4 * count);
    copy(backend_, sums.data(), inflow_sums_.data(), sums.size() * sizeof(double));
    ranks().combine_sums(sums);
    return sums;
  }

  /// After this, a new uniform velocity needs no pass over the links.
  void survey(std::uint64_t step) {
    const std::vector<double> sums = inflows(0, map().slots);
    balance_.clear_inflows(step);
    for (const auto& [id, each] : solids_) {
      const double* const own = &sums[std::size_t{4} * each.role.slot];
      solids_[id].role.area = {own[0], own[1], own[2]};
      balance_.set_inflow(id, own[3], step);
    }
    surveyed_ = true;
  }

  void layout_changed() {
    balance_.forget_density();
    links_stale_ = true;
    layout_ = new_layout();
  }

  /// Without walls a fluid holds nothing for them.
  void reset() {
    const std::uint64_t last_id = solids_.last_handle();
    *this = walls(backend_, parts_, *stencil_, least_speed_);
    set_last_handle(last_id);
  }

  Backend backend_;
  domain parts_;
  const velocity_set* stencil_;
  double least_speed_;
  solids<wall_role, Backend> solids_;
  cell_owners<Backend> owners_;
  buffer<wall_receipts, Backend> receipts_;
  link_list<Backend> links_;
  buffer<Real, Backend> exchanged_;
  buffer<split_load, Backend> sums_;
  buffer<vec<double, 4>, Backend> inflow_sums_;
  mass_balance<Backend> balance_;
  std::uint64_t last_linked_ = 0;  ///< later walls have not been through a step
  std::uint64_t layout_ = 0;
  bool links_stale_ = false;
  bool surveyed_ = false;
  bool have_moved_ = false;
};

}  // namespace detail

}  // namespace polylbm
