#pragma once

#include <support/catch.hpp>
#include <support/colloids.hpp>
#include <support/scratch.hpp>
#include <support/warnings.hpp>
#include <support/world.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <random>
#include <set>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace test {

/// What a set of random runs has exercised.
struct coverage {
  std::set<std::pair<std::string, std::string>> stepped_together;
  std::set<std::string> balances;
};

/// Makes a seeded sequence of public calls on a world. Each call works, or is refused and changes nothing. Each
/// step must balance what is conserved.
class random_calls {
 public:
  static constexpr std::array features{"wall",  "moving wall", "smooth wall", "slip", "inflow",      "outlet",
                                       "shear", "particles",   "bodies",      "ions", "ion boundary"};

  static plbm::extents cells_for(const variant& kind) {
    return kind.dimensions == 3 ? plbm::extents{15, 14, 11} : plbm::extents{23, 19, 1};
  }

  random_calls(variant kind, std::uint64_t seed, coverage& seen)
      : kind_(std::move(kind)), generator_(seed), seen_(seen) {}

  /// With a file, some calls save the world and go on in a new one that loads it. Returns which calls were
  /// refused, and then what the world holds.
  std::vector<array> run(int calls, const std::optional<path>& file = {}) {
    const warning_trap quiet;
    array refused = array::Zero(calls);
    for (int k = 0; k < calls; ++k) {
      for (double& each : dice_) each = static_cast<double>(generator_() >> 11U) * 0x1p-53;
      INFO("call " << k << " of kind " << pick(0, kinds));
      if (file && dice_.back() < 0.2) resume_from(*file);
      refused[k] = attempt() ? 0 : 1;
    }
    world_->fluid->check();
    std::vector<array> found = world_->observed();
    found.push_back(refused);
    return found;
  }

 private:
  static constexpr int kinds = 24;

  template <class Handle>
  using labelled = std::vector<std::pair<Handle, std::string>>;

  [[nodiscard]] std::unique_ptr<world> blank() const {
    return std::make_unique<world>(kind_, world_ions(), cells_);
  }
  [[nodiscard]] tested_fluid& fluid() const { return *world_->fluid; }
  [[nodiscard]] tested_ions& ions() const { return *world_->ions; }

  [[nodiscard]] int pick(int die, std::size_t count) const { return static_cast<int>(dice_.at(die) * count); }
  [[nodiscard]] Eigen::Vector3d small(double size) const {
    return size * kind_.vector(2 * dice_[5] - 1, 2 * dice_[6] - 1, 2 * dice_[7] - 1);
  }

  /// Most shapes around it keep clear of the shear plane.
  [[nodiscard]] Eigen::Vector3d place() const {
    return kind_.vector(dice_[1] * cells_.x, 3.2 + dice_[2] * (cells_.y - 6.4), dice_[3] * cells_.z);
  }
  [[nodiscard]] plbm::sphere lump() const { return {place(), 1.5 + 1.5 * dice_[4]}; }
  [[nodiscard]] plbm::cuboid block() const {
    const Eigen::Vector3d corner = place().array().floor();
    return {corner, corner + Eigen::Vector3d(2 + pick(4, 3), 2, 3)};
  }

  void resume_from(const path& file) {
    world_->kept_in(file).save();
    world_ = blank();
    world_->kept_in(file).load();
  }

  bool attempt() {
    const std::vector<array> before = world_->observed();
    try {
      call();
      return true;
    } catch (const std::invalid_argument& error) {
      INFO(error.what());
      CHECK(std::string_view(error.what()).find("; ") != std::string::npos);  // a remedy follows the cause
      CHECK(world_->observed() == before);
      return false;
    }
  }

  void call() {
    const auto spin = [centre = place()](const Eigen::Vector3d& at) {
      return plbm::vector3{-0.002 * (at - centre).y(), 0.002 * (at - centre).x()};
    };
    const auto remove_one = [&](auto& all, const auto& remove) {
      if (all.empty()) return;
      const auto chosen = all.begin() + pick(1, all.size());
      remove(chosen->first);
      all.erase(chosen);
    };
    // clang-format off
    switch (pick(0, kinds)) {
      case 0: walls_.emplace_back(fluid().add_wall(lump()), "wall"); break;
      case 1: walls_.emplace_back(fluid().add_wall(lump(), spin), "moving wall"); break;
      case 2: walls_.emplace_back(fluid().add_wall(plbm::smooth{lump()}), "smooth wall"); break;
      case 3: walls_.emplace_back(fluid().add_wall(block(), plbm::slip{8 * dice_[5]}), "slip"); break;
      case 4: openings_.emplace_back(fluid().add_opening(block(), plbm::inflow{small(0.005)}), "inflow"); break;
      case 5: openings_.emplace_back(fluid().add_opening(block(), outlet()), "outlet"); break;
      case 6: remove_one(walls_, [&](plbm::wall each) { fluid().remove_wall(each); }); break;
      case 7: remove_one(openings_, [&](plbm::opening each) { fluid().remove_opening(each); }); break;
      case 8: fluid().set_shear({}, plbm::steady_shear{0.02 * dice_[1], 3 * dice_[2]}); break;
      case 9: fluid().stop_shear(); break;
      case 10: case 11: add_body(); break;
      case 12: remove_body(); break;
      case 13: add_species(); break;
      case 14: add_ion_boundary(); break;
      case 15: remove_one(boundaries_, [&](plbm::boundary each) { ions().remove_boundary(each); }); break;
      case 16: fluid().add(plbm::velocity, small(0.01)); break;
      case 17: fluid().set_body_force(dice_[1] < 0.5 ? small(1e-4) : small(0)); break;
      default: step();
    }
    // clang-format on
  }

  [[nodiscard]] plbm::opening_condition outlet() const {
    if (dice_[5] < 0.5) return plbm::outflow{};
    return plbm::fixed_pressure{1.3 + 0.002 * dice_[6]};
  }

  void add_body() {
    plbm::body_options given{.shape = ball(kind_, kind_.vector(1, 1.4, 1).cwiseProduct(place()), 2 + dice_[4]),
                             .density = 0.5 + 4 * dice_[8],
                             .velocity = small(0.03),
                             .charge = dice_[9] < 0.5 ? 0.0 : 3.0};
    if (dice_[8] < 0.3) given.swimming = plbm::squirmer{0.01, -0.01, kind_.vector(1, 2, 3)};
    world_->bodies.add(given);
  }

  void remove_body() {
    const std::vector<plbm::body> all = world_->bodies.bodies();
    if (!all.empty()) world_->bodies.remove(all[pick(1, all.size())]);
  }

  void add_species() {
    const auto count = static_cast<int>(ions().all_species().size());
    ions().add_species({.name = std::to_string(count),
                        .diffusion = 0.02 + 0.04 * dice_[1],
                        .valency = count % 2 == 0 ? 1.0 : -1.0,
                        .density = 1 + dice_[2],
                        .noise = dice_[3] < 0.3});
  }

  void add_ion_boundary() {
    const plbm::surface_charge charged{0.02};
    boundaries_.emplace_back(dice_[5] < 0.3 ? ions().add_boundary(plbm::smooth{lump()}, charged)
                                            : ions().add_boundary(lump(), charged),
                             "ion boundary");
  }

  [[nodiscard]] std::set<std::string> active(bool with_particles) const {
    std::set<std::string> all;
    for (const auto& [handle, label] : walls_) all.insert(label);
    for (const auto& [handle, label] : openings_) all.insert(label);
    if (world_->has_ions()) all.insert("ions");
    if (world_->has_ions() && !boundaries_.empty()) all.insert("ion boundary");
    if (world_->bodies.size() > 0) all.insert("bodies");
    if (fluid().shear().velocity != 0) all.insert("shear");
    if (with_particles) all.insert("particles");
    return all;
  }

  struct totals {
    double mass;
    Eigen::Vector3d momentum;
    array amounts;
  };

  [[nodiscard]] totals count() const {
    totals now{3 * fluid().sum(plbm::pressure)[0],
               fluid().sum(plbm::momentum_density) - fluid().sum(plbm::applied_force) / 2,
               array::Zero(std::ssize(ions().all_species()))};
    for (const plbm::body each : world_->bodies.bodies())
      now.momentum += world_->bodies.mass(each) * world_->bodies.get(plbm::velocity, each);
    for (const plbm::species each : ions().all_species()) now.amounts[each.id - 1] = ions().amount(each);
    return now;
  }

  /// Returns the force on the fluid. The first rank passes all particles.
  Eigen::Vector3d push_with_particles() {
    const Eigen::Matrix3Xd all = by_cell(random_array(3 * 20, 0, 40, pick(2, 1000)), 3);
    Eigen::Matrix3Xd forces = 1e-4 * kind_.vector(1, 1, 1).asDiagonal() * all;
    const int own = kind_.among.rank() == 0 ? 20 : 0;
    fluid().spread(all.leftCols(own), forces.leftCols(own), {});
    return forces.rowwise().sum();
  }

  void step() {
    world_->advance(pick(3, 4));  // it is refused here or not at all
    const std::set<std::string> now = active(dice_[1] < 0.5);
    const totals before = count();
    const double open_cells = fluid().bounds().volume() - fluid().sum(plbm::is_wall)[0];
    Eigen::Vector3d pushed = fluid().sum(plbm::queued_force) + open_cells * fluid().body_force();
    if (now.contains("particles")) pushed += push_with_particles();
    world_->advance(1);
    world_->mean_flow.sample();
    for (const std::string& first : now) {
      for (const std::string& second : now) seen_.stepped_together.emplace(first, second);
    }
    check_balances(now, before, pushed);
  }

  /// Each balance is checked whenever public calls can tell all its terms.
  void check_balances(const std::set<std::string>& now, const totals& before, Eigen::Vector3d pushed) {
    constexpr double rounding = 1e-11;
    const totals after = count();
    if (!now.contains("moving wall")) {
      double left = 0;
      for (const auto& [handle, label] : openings_) left += fluid().flow_through(handle);
      CHECK(std::abs(after.mass - before.mass + left) < rounding);
      seen_.balances.insert(openings_.empty() ? "mass" : "mass with openings");
    }
    if (!openings_.empty()) return;
    if (now.contains("ions")) {
      CHECK(distance(after.amounts, before.amounts) < world_ions().rounding());
      seen_.balances.insert("species");
    }
    if (now.contains("bodies") && (now.contains("ions") || !fluid().body_force().isZero(0))) return;
    for (const auto& [handle, label] : walls_) pushed -= fluid().force_on(handle);
    Eigen::Vector3d lost = before.momentum + pushed - after.momentum;
    if (now.contains("shear")) lost.x() = 0;  // the mass that crosses the plane changes its speed
    CHECK(lost.norm() < rounding);
    seen_.balances.insert(now.contains("bodies") ? "momentum with bodies" : "momentum");
  }

  variant kind_;
  plbm::extents cells_ = cells_for(kind_);
  std::mt19937_64 generator_;
  coverage& seen_;
  std::array<double, 11> dice_{};  ///< each call draws all, so that the sequence depends on the seed alone
  std::unique_ptr<world> world_ = blank();
  labelled<plbm::wall> walls_;
  labelled<plbm::opening> openings_;
  labelled<plbm::boundary> boundaries_;
};

}  // namespace test
