#pragma once

#include <polylbm/backend/buffer.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/geometry/links.hpp>
#include <polylbm/geometry/owners.hpp>
#include <polylbm/geometry/solids.hpp>
#include <polylbm/grid/domain.hpp>
#include <polylbm/lb/walls/conditions.hpp>
#include <polylbm/lb/walls/map.hpp>
#include <polylbm/lb/walls/mass_balance.hpp>
#include <polylbm/lb/walls/record.hpp>
#include <polylbm/lb/walls/running_means.hpp>
#include <polylbm/lb/walls/wall_links.hpp>
#include <polylbm/physics/fluid/bounce_back.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <set>
#include <span>
#include <utility>
#include <vector>

namespace polylbm::detail {

struct count_wall {
  wall_map walls;

  POLYLBM_HOST_DEVICE std::int64_t operator()(cell at) const { return walls.is_wall(at) ? 1 : 0; }
};

inline std::uint64_t new_layout() {
  static std::atomic<std::uint64_t> last = 0;
  return ++last;
}

/// The walls and openings of a fluid; the latest one over a cell owns it. A change costs time in proportion to
/// its solid, and the next step finds the links again, once for all changes.
template <std::floating_point Real, backend Backend>
class walls {
  using record = wall_record<Backend>;

 public:
  walls(Backend backend, domain parts, const velocity_set& stencil, const wall_limits& limits)
      : backend_(backend),
        parts_(std::move(parts)),
        stencil_(&stencil),
        limits_(limits),
        solids_("wall", parts_.part().stored),
        owners_(backend, parts_.part()),
        balance_(backend) {}

  /// Returns the handle. The cuts have their speeds already.
  std::uint64_t add(const cell_set& cells, const solid_condition& given,
                    const std::vector<cut_point>& cuts = {}) {
    record added = ranks().agreed([&] { return record{{backend_, parts_.part(), cells}}; });
    set_condition<Real>(added, given, backend_, parts_, limits_, &cuts);
    ranks().agree([&] {
      owners_.make_room();
      lengthen(backend_, receipts_, owners_.map().slots);
      balance_.allocate();
    });
    added.role.slot = owners_.take_slot();
    publish(added);
    owners_.claim(added.role.slot, added.cells);
    ++members_[added.role.rule.kind];
    layout_changed();
    return solids_.add(std::move(added));
  }

  // Walls and openings share their numbers, and these refuse the other's.

  [[nodiscard]] std::uint64_t id_of(wall handle) const { return checked(handle.id, link_kind::halfway); }
  [[nodiscard]] std::uint64_t id_of(opening handle) const { return checked(handle.id, link_kind::inflow); }

  /// The rule must stay in its group.
  void set(std::uint64_t id, const solid_condition& given, std::uint64_t step) {
    record& changed = solids_[id];
    const link_kind before = changed.role.rule.kind;
    set_condition<Real>(changed, given, backend_, parts_, limits_, nullptr);
    publish(changed);
    --members_[before];
    ++members_[given.rule.kind];
    if (is_outlet(before) != is_outlet(given.rule.kind)) layout_changed();
    if (!is_opening(given.rule.kind)) porosity_known_ = false;
    if (links_stale_ || !have_moved()) return;
    if (!surveyed_) return survey(step);
    if (outlets_.empty() || watched_.contains(id)) {
      changed.role.pushed =
          given.velocity.function
              ? ranks().combine(links_of(changed).inflows(changed.role.slot, 1, search())[0])[3]
              : dot<vec<double>>(changed.role.area, given.velocity.uniform);
    }
    outlets_.empty() ? balance_.set_inflow(id, {changed.role.pushed, given.rule.kind}, step)
                     : hold_density(step);
  }

  /// Beside an outlet, `set` renews `pushed` only for these, since a function needs a pass over the links.
  void watch(std::set<std::uint64_t> inflows) { watched_ = std::move(inflows); }

  /// Earlier solids take back the cells that they cover, the latest first. `release(window, slot)` must then
  /// turn the rest into fluid.
  void remove(std::uint64_t removed, function_ref<void(const box&, solid_slot)> release) {
    const box window = solids_[removed].cells.where().window;
    const solid_slot slot = solids_[removed].role.slot;
    const std::set<std::uint64_t> near = solids_.overlapping(window);
    for (auto id = std::make_reverse_iterator(near.lower_bound(removed)); id != near.rend(); ++id)
      owners_.claim(solids_[*id].role.slot, solids_[*id].cells, slot);
    release(window, slot);
    queue_fill(backend_, receipts_.data() + slot, 1, {});
    owners_.free_slot(slot);
    --members_[solids_[removed].role.rule.kind];
    solids_.remove(removed);
    layout_changed();
    if (solids_.empty()) reset();
  }

  /// Whether solids have come or gone since `find_links`.
  [[nodiscard]] bool links_are_stale() const { return links_stale_; }

  void find_links(std::uint64_t step) {
    links_ = ranks().agreed([&] {
      link_sets found;
      for (int k = 0; k < link_groups; ++k) {
        if (const auto group = static_cast<link_group>(k); has(group)) found[k] = {backend_, search(group)};
      }
      return found;
    });
    last_linked_ = solids_.last_handle();
    links_stale_ = surveyed_ = porosity_known_ = false;
    if (have_moved()) survey(step);
  }

  [[nodiscard]] mass_balance<Backend>& balance() { return balance_; }

  /// The mass that each cell sends into an outflow, and the bend of the flow along each link into a smooth
  /// wall.
  [[nodiscard]] running_means<Backend>& outflows() { return outflows_; }
  [[nodiscard]] running_means<Backend>& bends() { return bends_; }

  /// These are the same on all ranks.
  [[nodiscard]] bool has(link_kind kind) const { return members_.contains(kind) && members_.at(kind) > 0; }
  [[nodiscard]] bool has(link_group group) const {
    return std::ranges::any_of(
        members_, [&](const auto& each) { return group_of(each.first) == group && each.second > 0; });
  }

  [[nodiscard]] recorded_links<Real> links(link_group group) const {
    return links_[static_cast<int>(group)].view();
  }

  [[nodiscard]] link_search search(link_group group = link_group::plain) const {
    return {*stencil_, owners_.map(), parts_.part(), group};
  }

  /// Whether any solid has a velocity, or ever had one.
  [[nodiscard]] bool have_moved() const { return std::ranges::count(moved_, true) > 0; }
  [[nodiscard]] bool have_moved(link_group group) const { return moved_[static_cast<int>(group)]; }

  /// Whether a wall blows or sucks. The links must have been found. After a change this takes a pass over them,
  /// so a graph's capture gets the last answer. Collective.
  [[nodiscard]] bool has_porous_wall(bool is_capturing) {
    if (is_capturing || std::exchange(porosity_known_, true)) return has_porous_wall_;
    has_porous_wall_ = false;
    if (!have_moved()) return false;
    const std::vector<link_tally> sums = tally_slots(&wall_links<Real, Backend>::crossflows);
    for (const auto& [id, each] : solids_) {
      has_porous_wall_ |= !is_opening(each.role.rule.kind) &&
                          link_crossflow::is_porous(sums[each.role.slot], each.role.top_speed);
    }
    return has_porous_wall_;
  }

  /// The load from the links and from particles in the step that has this number, which must be the last one.
  /// With a `resting_density` of 0 it lacks the resting fluid's pressure.
  [[nodiscard]] wall_load load_on(std::uint64_t id, const vec<double>& pivot, double resting_density,
                                  std::uint64_t step) {
    const record& loaded = solids_[id];
    wall_load own = receipts_of(id).in(step);
    if (id <= last_linked_) own = own + links_of(loaded).load_on(loaded.role.slot, search(), resting_density);
    wall_load sum = ranks().combine(own);
    if (id > last_linked_ && resting_density == 0) sum = sum - loaded.role.restored.resting_load;
    const vec<double> corner = to_vec<double>(loaded.cells.where().frame.lower);
    return load_of({sum[0], sum[1], sum[2]}, corner - pivot) + wall_load{0, 0, 0, sum[3], sum[4], sum[5]};
  }

  /// The load of the resting pressure is not known between loading a file of version 1 and the next step.
  [[nodiscard]] bool knows_resting_load(std::uint64_t id) const {
    return id <= last_linked_ || !std::isnan(solids_[id].role.restored.resting_load[0]);
  }

  /// The mass that left the fluid through an opening in the last step.
  [[nodiscard]] double flow_through(std::uint64_t id) {
    const record& open = solids_[id];
    return id > last_linked_ ? open.role.restored.flow
                             : ranks().combine(links_of(open).lost_to(open.role.slot));
  }

  /// What particles have spread on the cells that this rank has of the solid.
  [[nodiscard]] wall_receipts receipts_of(std::uint64_t id) const {
    return receipts_.read(solids_[id].role.slot);
  }

  void restore(std::uint64_t id, const wall_receipts& receipts, const restored_step& last) {
    queue_fill(backend_, receipts_.data() + solids_[id].role.slot, 1, receipts);
    solids_[id].role.restored = last;
  }

  [[nodiscard]] const solids<wall_role<Backend>, Backend>& all() const { return solids_; }
  void set_last_handle(std::uint64_t id) { solids_.set_last_handle(id); }

  /// Whether a solid has a cell in the box. Collective.
  [[nodiscard]] bool touch(const box& region) const {
    return !solids_.empty() && parts_.total(backend_, region, std::int64_t{0}, count_wall{map()}) > 0;
  }

  /// Whether no fluid is left. The links must have been found. Collective.
  [[nodiscard]] bool fill_the_box() const {
    const bool linked = std::ranges::any_of(links_, [](const auto& group) { return group.view().room > 0; });
    return !ranks().any(linked) && touch(only({}));
  }

  [[nodiscard]] wall_map map() const { return {owners_.map(), receipts_.data()}; }

  /// A number that differs for any two sets of solid cells, also of different fluids. It is 0 without solids.
  [[nodiscard]] std::uint64_t layout() const { return layout_; }

  [[nodiscard]] double top_speed(bool of_openings) const {
    double speed = 0;
    for (const auto& [id, each] : solids_) {
      if (is_opening(each.role.rule.kind) == of_openings) speed = std::max(speed, each.role.top_speed);
    }
    return speed;
  }

 private:
  using link_sets = std::array<wall_links<Real, Backend>, link_groups>;

  static int index_of(const record& solid) { return static_cast<int>(group_of(solid.role.rule.kind)); }
  [[nodiscard]] wall_links<Real, Backend>& links_of(const record& solid) { return links_[index_of(solid)]; }
  [[nodiscard]] const team& ranks() const { return parts_.ranks(); }

  [[nodiscard]] std::uint64_t checked(std::uint64_t id, link_kind like) const {
    if (!solids_.contains(id) || noun_of(solids_[id].role.rule.kind) != noun_of(like))
      refuse_handle(noun_of(like), id);
    return id;
  }

  void publish(const record& solid) {
    owners_.describe(solid.role.slot, solid.cells, solid.values.view(), solid.role.rule, solid.role.cuts);
    if (solid.role.top_speed > 0) moved_[index_of(solid)] = true;
  }

  /// Sums over all groups of links and all ranks.
  std::vector<link_tally> tally_slots(decltype(&wall_links<Real, Backend>::inflows) tally) {
    std::vector<link_tally> sums(map().slots);
    for (wall_links<Real, Backend>& group : links_)
      std::ranges::transform(sums, (group.*tally)(0, map().slots, search()), sums.begin(), plus{});
    ranks().combine_sums(as_numbers(std::span(sums)));
    return sums;
  }

  /// After this, a new uniform velocity needs no pass over the links.
  POLYLBM_OUT_OF_LINE void survey(std::uint64_t step) {
    const std::vector<link_tally> sums = tally_slots(&wall_links<Real, Backend>::inflows);
    balance_.clear_inflows(step);
    outlets_.clear();
    for (const auto& [id, each] : solids_) {
      const link_tally& own = sums[each.role.slot];
      solids_[id].role.area = {own[0], own[1], own[2]};
      solids_[id].role.pushed = own[3];
      balance_.set_inflow(id, {own[3], each.role.rule.kind}, step);
      if (is_outlet(each.role.rule.kind) && own[4] > 0) outlets_.push_back(id);
    }
    if (!outlets_.empty()) hold_density(step);
    surveyed_ = true;
  }

  void hold_density(std::uint64_t step) {
    double sum = 0;
    for (const std::uint64_t id : outlets_) sum += solids_[id].role.rule.parameter;
    balance_.hold(sum / static_cast<double>(outlets_.size()), step);
  }

  void layout_changed() {
    balance_.release();
    links_stale_ = true;
    layout_ = new_layout();
  }

  /// Without solids a fluid holds nothing for them.
  void reset() {
    const std::uint64_t last_id = solids_.last_handle();
    *this = walls(backend_, parts_, *stencil_, limits_);
    set_last_handle(last_id);
  }

  Backend backend_;
  domain parts_;
  const velocity_set* stencil_;
  wall_limits limits_;
  solids<wall_role<Backend>, Backend> solids_;
  cell_owners<Backend> owners_;
  buffer<wall_receipts, Backend> receipts_;
  link_sets links_;
  std::map<link_kind, std::int64_t> members_;
  std::array<bool, link_groups> moved_{};
  mass_balance<Backend> balance_;
  running_means<Backend> outflows_;
  running_means<Backend> bends_;
  std::vector<std::uint64_t> outlets_;  ///< those that had links at the survey
  std::set<std::uint64_t> watched_;
  std::uint64_t last_linked_ = 0;  ///< later solids have not been through a step
  std::uint64_t layout_ = 0;
  bool links_stale_ = false;
  bool surveyed_ = false;
  bool porosity_known_ = false;
  bool has_porous_wall_ = false;
};

}  // namespace polylbm::detail
