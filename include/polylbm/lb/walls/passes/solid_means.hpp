#pragma once

#include <polylbm/backend/algorithms.hpp>
#include <polylbm/backend/buffer.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/exact_sum.hpp>
#include <polylbm/geometry/links.hpp>
#include <polylbm/grid/team.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace polylbm::detail {

/// A density in units of the reference one, times a weight, and that weight.
struct weighted_density {
  exact_sum amount;
  exact_sum weight;

  [[nodiscard]] POLYLBM_HOST_DEVICE double mean() const { return amount.value() / weight.value(); }

  POLYLBM_HOST_DEVICE friend weighted_density operator+(const weighted_density& left,
                                                        const weighted_density& right) {
    return {left.amount + right.amount, left.weight + right.weight};
  }
};

/// Sums over the links of each solid, within a step. They are exact, and so the same on any number of ranks.
template <backend Backend>
class solid_means {
 public:
  solid_means() = default;

  solid_means(Backend backend, const link_view& list, std::int64_t slots)
      : backend_(backend),
        by_solid_{list.starts, slots},
        sums_(backend, list.starts == nullptr ? 0 : static_cast<std::size_t>(by_solid_.room())) {}

  /// Returns them by slot, in the backend's memory. On one rank it only queues the work.
  template <std::invocable<std::int64_t> Term>
  const weighted_density* sum(const team& ranks, const Term& term) {
    sum_segments(backend_, by_solid_, term, sums_.data());
    if (ranks.alone()) return sums_.data();
    std::vector<weighted_density> all(by_solid_.count);
    sums_.download(all);
    ranks.add_up(as_numbers(std::span(all)));
    copy(backend_, sums_.data(), all.data(), all.size() * sizeof(weighted_density));
    return sums_.data();
  }

 private:
  Backend backend_{};
  segments by_solid_{};
  buffer<weighted_density, Backend> sums_;
};

}  // namespace polylbm::detail
