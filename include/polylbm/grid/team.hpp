#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/core/on_demand.hpp>
#include <polylbm/core/plain_data.hpp>
#include <polylbm/grid/messenger.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <exception>
#include <iterator>
#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace polylbm::detail {

/// A list of sums as the numbers that they consist of.
template <plain_data Sum>
std::span<double> as_numbers(std::span<Sum> sums) {
  return {reinterpret_cast<double*>(sums.data()), sums.size_bytes() / sizeof(double)};
}

/// The ranks that share a solver. Its calls are collective, and cost nothing on one rank.
class team {
 public:
  team() = default;
  explicit team(std::shared_ptr<messenger> wire) : wire_(std::move(wire)), place_(wire_->place()) {}

  [[nodiscard]] const messenger::seat& place() const { return place_; }
  [[nodiscard]] int rank() const { return place_.rank; }
  [[nodiscard]] int size() const { return place_.size; }
  [[nodiscard]] bool alone() const { return size() == 1; }
  [[nodiscard]] messenger& wire() const { return *wire_; }

  /// Returns the values of all ranks, in their order.
  template <plain_data T>
  [[nodiscard]] std::vector<T> gather(const T& own) const {
    std::vector<T> all(size(), own);
    if (!alone()) wire_->all_gather(&own, all.data(), sizeof(T));
    return all;
  }

  /// The same for lists of any lengths, one after another.
  template <plain_data T>
  [[nodiscard]] std::vector<T> gather_lists(std::vector<T> own) const {
    if (alone()) return own;
    const std::vector<std::size_t> lengths = gather(own.size());
    own.resize(std::ranges::max(lengths));
    std::vector<T> padded(own.size() * size());
    wire_->all_gather(own.data(), padded.data(), own.size() * sizeof(T));
    std::vector<T> all;
    for (int k = 0; k < size(); ++k)
      std::copy_n(padded.data() + k * own.size(), lengths[k], std::back_inserter(all));
    return all;
  }

  /// Combines the values in the order of the ranks, so all get the same bits, in every run.
  template <plain_data T, std::invocable<T, T> Combine = plus>
  [[nodiscard]] T combine(const T& own, Combine both = {}) const {
    if (alone()) return own;
    const std::vector<T> all = gather(own);
    return std::accumulate(all.begin() + 1, all.end(), all[0], both);
  }

  [[nodiscard]] bool any(bool own) const { return combine(own ? 1 : 0) > 0; }

  /// The same for the sums of several numbers.
  template <on_demand = void>
  void combine_sums(std::span<double> own) const {
    if (alone()) return;
    std::vector<double> all(own.size() * size());
    wire_->all_gather(own.data(), all.data(), own.size_bytes());
    for (std::size_t k = 0; k < all.size(); ++k)
      own[k % own.size()] = k < own.size() ? all[k] : own[k % own.size()] + all[k];
  }

  /// Faster for many numbers, but in an order that MPI chooses.
  void add_up(std::span<double> values) const {
    if (!alone()) wire_->add_up(values);
  }

  /// Runs an action that does not communicate. If it throws on any rank, all throw the lowest such rank's
  /// error.
  void agree(function_ref<void()> action) const { alone() ? action() : wire_->agree(action); }

  /// The same for an action that makes a value.
  template <std::invocable Make>
  [[nodiscard]] std::invoke_result_t<Make> agreed(const Make& make) const {
    std::optional<std::invoke_result_t<Make>> made;
    agree([&] { made.emplace(make()); });
    return std::move(*made);
  }

  /// Each collective call starts with its name and arguments here, so ranks that differ throw and do not hang.
  template <printable... Parts>
  [[gnu::always_inline]] void require_same(const Parts&... parts) const {
    if (!alone()) wire_->require_same({parts...});
  }

 private:
  std::shared_ptr<messenger> wire_;
  messenger::seat place_;
};

}  // namespace polylbm::detail
