#pragma once

#include <Eigen/Core>

#include <cmath>
#include <cstdint>
#include <random>
#include <stdexcept>
#include <vector>

/// The centres of equal spheres, placed at random in a periodic cube, or of discs in a square.
class packing {
 public:
  /// Overlapping ones push each other apart, and Monte Carlo `sweeps` then bring them to equilibrium.
  packing(int dimensions, double side, int count, double radius, std::uint64_t seed, int sweeps = 100)
      : dimensions_(dimensions), side_(side), diameter_(2 * radius), generator_(seed), centres_(3, count) {
    for (auto centre : centres_.colwise()) centre = folded(random_step(side));
    for (int round = 0; push_apart(); ++round) {
      if (round == 10000) throw std::invalid_argument("the spheres do not fit into the box");
    }
    for (int sweep = 0; sweep < sweeps; ++sweep) shake();
  }

  [[nodiscard]] const Eigen::Matrix3Xd& centres() const { return centres_; }

 private:
  static constexpr double stride = 0.5;

  Eigen::Vector3d random_step(double length) {
    Eigen::Vector3d step = Eigen::Vector3d::Zero();
    for (int a = 0; a < dimensions_; ++a)
      step[a] = length * (static_cast<double>(generator_() >> 11U) * 0x1p-53 - 0.5);
    return step;
  }

  [[nodiscard]] Eigen::Vector3d folded(const Eigen::Vector3d& point) const {
    return point.array() - side_ * (point.array() / side_).floor();
  }

  [[nodiscard]] Eigen::Vector3d way(const Eigen::Vector3d& from, int to) const {
    const Eigen::Array3d apart = centres_.col(to) - from;
    return apart - side_ * (apart / side_).round();
  }

  /// For each centre, those that can touch it within a sweep.
  [[nodiscard]] std::vector<std::vector<int>> neighbours() const {
    const int bins = std::max(static_cast<int>(side_ / (diameter_ + 2 * stride)), 1);
    const auto bin_of = [&](int k, const Eigen::Array3i& shift) {
      const Eigen::Array3i at = (centres_.col(k).array() * (bins / side_)).cast<int>() + shift + bins;
      return (at[2] % bins * bins + at[1] % bins) * bins + at[0] % bins;
    };
    std::vector<std::vector<int>> members(bins * bins * bins);
    std::vector<std::vector<int>> near(centres_.cols());
    for (int k = 0; k < centres_.cols(); ++k) members[bin_of(k, {0, 0, 0})].push_back(k);
    for (int k = 0; k < centres_.cols(); ++k) {
      for (int n = 0; n < 27; ++n) {
        for (const int other : members[bin_of(k, {n % 3 - 1, n / 3 % 3 - 1, n / 9 - 1})]) {
          if (other != k) near[k].push_back(other);
        }
      }
    }
    return near;
  }

  /// Returns whether any overlapped.
  bool push_apart() {
    bool overlapped = false;
    for (int k = 0; const std::vector<int>& near : neighbours()) {
      for (const int other : near) {
        const Eigen::Vector3d apart = way(centres_.col(k), other);
        if (apart.norm() >= 1.001 * diameter_) continue;
        const Eigen::Vector3d push = (1.01 * diameter_ - apart.norm()) / 2 * apart.normalized();
        centres_.col(k) = folded(centres_.col(k) - push + random_step(0.2 * stride));
        centres_.col(other) = folded(centres_.col(other) + push);
        overlapped = true;
      }
      ++k;
    }
    return overlapped;
  }

  void shake() {
    for (int k = 0; const std::vector<int>& near : neighbours()) {
      const Eigen::Vector3d tried = folded(centres_.col(k) + random_step(stride));
      bool is_free = true;
      for (const int other : near) is_free = is_free && way(tried, other).norm() >= diameter_;
      if (is_free) centres_.col(k) = tried;
      ++k;
    }
  }

  int dimensions_;
  double side_;
  double diameter_;
  std::mt19937_64 generator_;
  Eigen::Matrix3Xd centres_;
};
