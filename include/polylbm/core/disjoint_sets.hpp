#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

namespace polylbm::detail {

/// The numbers below a count, each in a set of its own until sets are joined.
class disjoint_sets {
 public:
  using member = std::uint32_t;

  explicit disjoint_sets(std::size_t count) : parents_(count) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  void join(member one, member other) {
    one = least_with(one);
    other = least_with(other);
    parents_[std::max(one, other)] = std::min(one, other);
  }

  /// For each member, the number of its set. They count from 0, in the order of the sets' least members.
  [[nodiscard]] std::vector<member> numbers() const {
    std::vector<member> found(parents_.size());
    member next = 0;
    for (member k = 0; k < found.size(); ++k) found[k] = parents_[k] == k ? next++ : found[parents_[k]];
    return found;
  }

 private:
  member least_with(member given) {
    for (; parents_[given] != given; given = parents_[given]) parents_[given] = parents_[parents_[given]];
    return given;
  }

  std::vector<member> parents_;  ///< none is greater than its child
};

}  // namespace polylbm::detail
