#pragma once

#include <polylbm/backend/buffer.hpp>
#include <polylbm/geometry/link_table.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <limits>
#include <vector>

namespace polylbm::detail {

inline constexpr double no_mean_yet = std::numeric_limits<double>::quiet_NaN();

/// A number for each of some cells or links, which a pass carries from step to step.
template <backend Backend>
class running_means {
 public:
  [[nodiscard]] keyed<1>* data() const { return means_.data(); }

  [[nodiscard]] std::vector<keyed<1>> known() const {
    std::vector<keyed<1>> all(means_.size());
    means_.download(all);
    std::erase_if(all, [](const keyed<1>& each) { return std::isnan(each.values[0]); });
    std::ranges::sort(all, {}, &keyed<1>::key);
    return all;
  }

  void assign(Backend backend, const std::vector<keyed<1>>& means) { means_ = {backend, means}; }

  /// Holds these from now on, in this order. Those that it held before keep their means.
  void cover(Backend backend, const std::vector<link_key>& keys) {
    const std::vector<keyed<1>> old = known();
    std::vector<keyed<1>> fresh;
    for (const link_key key : keys) {
      const std::int64_t place = place_of(key, old.data(), std::ssize(old));
      fresh.push_back(place < std::ssize(old) ? old[place] : keyed<1>{key, {no_mean_yet}});
    }
    assign(backend, fresh);
  }

 private:
  buffer<keyed<1>, Backend> means_;
};

}  // namespace polylbm::detail
