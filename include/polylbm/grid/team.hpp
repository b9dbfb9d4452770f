#pragma once

#include <ostream>
#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/buffer.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/grid/messenger.hpp>
#include <typeinfo>

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace polylbm::detail {

/// An exception as data, so that it can be thrown on another rank.
struct failure {
  enum class type : std::uint64_t { none, invalid_argument, out_of_range, length, logic, memory, other };

  type kind = type::none;
  std::string what{};

  static failure current() {
    try {
      throw;
    } catch (const std::invalid_argument& error) {
      return {type::invalid_argument, error.what()};
    } catch (const std::out_of_range& error) {
      return {type::out_of_range, error.what()};
    } catch (const std::length_error& error) {
      return {type::length, error.what()};
    } catch (const std::logic_error& error) {
      return {type::logic, error.what()};
    } catch (const std::bad_alloc& error) {
      return {type::memory, error.what()};
    } catch (const std::exception& error) {
      return {type::other, error.what()};
    } catch (...) {
      return {type::other, "an exception that is no std::exception"};
    }
  }

  [[noreturn]] void raise() const {
    if (kind == type::invalid_argument) throw std::invalid_argument(what);
    if (kind == type::out_of_range) throw std::out_of_range(what);
    if (kind == type::length) throw std::length_error(what);
    if (kind == type::logic) throw std::logic_error(what);
    if (kind == type::memory) throw out_of_memory(what);
    throw std::runtime_error(what);
  }
};

/// Ranks could choose different ones at run time.
template <class... Policies>
auto label_of_policies() {
  return printed_by([](std::ostream& out) {
    out << ", policies";
    ((out << ' ' << typeid(Policies).name()), ...);
  });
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

  /// Each rank's value.
  template <plain_data T>
  [[nodiscard]] std::vector<T> gather(const T& own) const {
    std::vector<T> all(size(), own);
    if (!alone()) wire_->all_gather(&own, all.data(), sizeof(T));
    return all;
  }

  /// In the order of the ranks, so all get the same bits, in every run.
  template <plain_data T, std::invocable<T, T> Combine = plus>
  [[nodiscard]] T combine(const T& own, Combine both = {}) const {
    if (alone()) return own;
    const std::vector<T> all = gather(own);
    return std::accumulate(all.begin() + 1, all.end(), all[0], both);
  }

  [[nodiscard]] bool any(bool own) const { return combine(own ? 1 : 0) > 0; }

  void add_up(std::span<double> values) const {
    if (!alone()) wire_->add_up(values);
  }

  /// Runs an action that does not communicate. If it throws on any rank, all throw the lowest such rank's
  /// error.
  template <std::invocable Action>
  void agree(const Action& action) const {
    if (alone()) return static_cast<void>(action());
    failure own;
    try {
      action();
    } catch (...) {
      own = failure::current();
    }
    throw_first(own);
  }

  /// The same for an action that makes a value.
  template <std::invocable Make>
  [[nodiscard]] std::invoke_result_t<Make> agreed(const Make& make) const {
    std::optional<std::invoke_result_t<Make>> made;
    agree([&] { made.emplace(make()); });
    return std::move(*made);
  }

  /// Each collective call starts with its name and arguments here, so ranks that differ throw and do not hang.
  template <printable... Parts>
  void require_same(const Parts&... parts) const {
    if (alone()) return;
    constexpr int all_digits = 17;
    const auto prints = gather<std::uint64_t>(std::hash<std::string>{}(text_to(all_digits, parts...)));
    const auto odd = std::find_if(prints.begin(), prints.end(), [&](auto each) { return each != prints[0]; });
    if (odd != prints.end()) refuse(text(parts...), static_cast<int>(odd - prints.begin()));
  }

 private:
  [[nodiscard]] std::string text_of(int root, std::string own) const {
    std::size_t length = own.size();
    wire_->broadcast(&length, sizeof length, root);
    own.resize(length);
    wire_->broadcast(own.data(), length, root);
    return own;
  }

  void throw_first(const failure& own) const {
    const std::vector<failure::type> kinds = gather(own.kind);
    for (int root = 0; root < size(); ++root) {
      if (kinds[root] != failure::type::none)
        failure{kinds[root], text(text_of(root, own.what), " (on rank ", root, ")")}.raise();
    }
  }

  [[noreturn]] void refuse(const std::string& own, int odd) const {
    const std::string first = text_of(0, own);
    fail("the ranks differ: rank 0 has '", first, "' and rank ", odd, " has '", text_of(odd, own),
         "'; all must make the same calls, with the same arguments to the last digit");
  }

  std::shared_ptr<messenger> wire_;
  messenger::seat place_;
};

}  // namespace polylbm::detail
