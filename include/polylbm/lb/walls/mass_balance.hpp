#pragma once

#include <polylbm/backend/buffer.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/field/state/reader.hpp>
#include <polylbm/field/state/writer.hpp>
#include <polylbm/grid/warning_log.hpp>
#include <polylbm/lb/walls/conditions.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <map>
#include <stdexcept>
#include <utility>
#include <vector>

namespace polylbm::detail {

/// The mean density of a fluid's cells, and their number.
struct fluid_mass {
  double density;
  double cells;
};

/// The volume that a solid pushes into the fluid in each step.
struct solid_inflow {
  double volume;
  link_kind kind;
};

/// Keeps the one density ρ_w with which all moving walls and inflows push, and an account of the mass that they
/// pump.
///
/// With each cell's own density instead, a wall would create mass wherever the pressure varies along it.
template <backend Backend>
class mass_balance {
 public:
  explicit mass_balance(Backend backend) : backend_(backend) {}

  void allocate() {
    if (shared_.size() == 0) shared_ = {backend_, std::array{wall_density_}};
  }

  /// ρ_w in the backend's memory, where a replayed graph sees it change. It is 0 until it is measured.
  [[nodiscard]] const double* wall_density() const { return shared_.data(); }
  [[nodiscard]] bool is_measured() const { return wall_density_ != 0; }

  /// The caller has changed densities.
  void forget_density() {
    if (is_measured() && !held_) publish(0);
  }

  /// Outlets set the density, and let out whatever is pumped in.
  void hold(double density, std::uint64_t step) {
    clear_inflows(step);
    held_ = true;
    pumped_ = 0;
    expected_ = density;
    if (density != wall_density_) publish(density);
  }

  [[nodiscard]] bool is_held() const { return held_; }

  /// Solids have come or gone.
  void release() {
    held_ = false;
    forget_density();
  }

  /// What the caller has changed never counts as pumped. But it may undo the pumping, as an outlet of setters
  /// does.
  void measure(const fluid_mass& found, std::uint64_t step) {
    advance(step);
    if (!(found.density > 0 && std::isfinite(found.density))) return;
    pumped_ = std::clamp(pumped_ + found.density - expected_, std::min(pumped_, 0.0), std::max(pumped_, 0.0));
    expected_ = found.density;
    per_volume_ = found.density / found.cells;
    publish(found.density);
  }

  /// Sets what a solid pushes into the fluid in each step, from this step on.
  void set_inflow(std::uint64_t wall, solid_inflow pushed, std::uint64_t step) {
    advance(step);
    inflows_.erase(wall);
    if (pushed.volume != 0) inflows_.emplace(wall, pushed);
    reviewed_ = false;
  }

  void clear_inflows(std::uint64_t step) {
    advance(step);
    inflows_.clear();
  }

  /// Collective.
  void warn_of_pumping(const team& ranks, warning_log& warnings) {
    if (std::exchange(reviewed_, true)) return;
    const pump now = strongest();
    if (now.wall == 0) return;
    const bool open = is_inflow(now.wall);
    warnings.once(open ? doubt::no_way_out : doubt::pumping_wall, ranks, open ? "opening " : "wall ", now.wall,
                  open ? " is an inflow with no way out" : " moves along its normal",
                  ", and changes the mean density by ", now.rate, " in each step. ", remedy_for(now.wall));
  }

  void check(std::uint64_t step) {
    advance(step);
    const double share = pumped_ / (expected_ - pumped_);
    if (!(std::abs(share) >= 0.2)) return;
    fail<std::runtime_error>("by step ", step, is_inflow(pumping_wall_) ? " opening " : " wall ", pumping_wall_,
                             " has pumped ", text_to(3, 100 * std::abs(share)), " % of the fluid's mass ",
                             share > 0 ? "in. " : "out. ", remedy_for(pumping_wall_));
  }

  void describe(state_writer& out, std::uint64_t step) {
    advance(step);
    out.put("fluid/walls/densities", std::vector{wall_density_, expected_, pumped_, per_volume_});
    out.put("fluid/walls/pumping_wall", pumping_wall_);
  }

  /// A file of version 1 has neither entry, and the next step measures.
  void read(const state_reader& in, std::uint64_t step) {
    step_ = step;
    if (!in.has("fluid/walls/densities")) return;
    const std::vector<double> found = in.numbers<double>("fluid/walls/densities", {4});
    expected_ = found[1];
    pumped_ = found[2];
    per_volume_ = found[3];
    pumping_wall_ = in.value<std::uint64_t>("fluid/walls/pumping_wall");
    publish(found[0]);
  }

 private:
  [[nodiscard]] bool is_inflow(std::uint64_t wall) const {
    return inflows_.contains(wall) && is_opening(inflows_.at(wall).kind);
  }

  [[nodiscard]] const char* remedy_for(std::uint64_t wall) const {
    return is_inflow(wall)
               ? "Add an opening with fixed_pressure or outflow that the fluid reaches"
               : "A wall's cells stay in place, so let it move along its surface, or give an inlet an "
                 "outlet with add_opening";
  }

  /// What all walls together add to the mean density in a step, and the one that adds most of it.
  struct pump {
    double rate = 0;
    std::uint64_t wall = 0;
  };

  [[nodiscard]] pump strongest() const {
    constexpr double rounding = 1e-12;
    double net = 0;
    for (const auto& [wall, pushed] : inflows_) net += pushed.volume;
    if (!(std::abs(net * per_volume_) > rounding * expected_)) return {};
    const auto along_net = [&](const auto& each) { return each.second.volume * net; };
    return {net * per_volume_, std::ranges::max_element(inflows_, {}, along_net)->first};
  }

  POLYLBM_OUT_OF_LINE void advance(std::uint64_t step) {
    const auto steps = static_cast<double>(step - std::exchange(step_, step));
    if (const pump now = steps == 0 ? pump{} : strongest(); now.wall != 0) {
      pumped_ += steps * now.rate;
      expected_ += steps * now.rate;
      pumping_wall_ = now.wall;
    }
  }

  void publish(double density) {
    wall_density_ = density;
    if (shared_.size() > 0) queue_fill(backend_, shared_.data(), 1, density);
  }

  Backend backend_;
  buffer<double, Backend> shared_;
  std::map<std::uint64_t, solid_inflow> inflows_;
  double wall_density_ = 0;
  double expected_ = 0;    ///< the mean density at `step_`, if only walls have changed it
  double pumped_ = 0;      ///< their part of that
  double per_volume_ = 0;  ///< what a unit of inflow adds to it
  std::uint64_t pumping_wall_ = 0;
  std::uint64_t step_ = 0;
  bool reviewed_ = true;
  bool held_ = false;
};

}  // namespace polylbm::detail
