#pragma once

// How ranks make sure that they all go on or all throw, so that none hangs.

#include <polylbm/core/errors.hpp>
#include <polylbm/core/text.hpp>
#include <polylbm/grid/messenger.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <new>
#include <stdexcept>
#include <string>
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

/// Returns the root's text on every rank.
inline std::string text_of_rank(messenger& wire, int root, std::string own) {
  std::size_t length = own.size();
  wire.broadcast(&length, sizeof length, root);
  own.resize(length);
  wire.broadcast(own.data(), length, root);
  return own;
}

inline std::vector<std::uint64_t> gather_words(messenger& wire, std::uint64_t own) {
  std::vector<std::uint64_t> all(wire.place().size);
  wire.all_gather(&own, all.data(), sizeof own);
  return all;
}

inline void agree_among(messenger& wire, function_ref<void()> action) {
  failure own;
  try {
    action();
  } catch (...) {
    own = failure::current();
  }
  const std::vector<std::uint64_t> kinds = gather_words(wire, static_cast<std::uint64_t>(own.kind));
  for (int root = 0; root < std::ssize(kinds); ++root) {
    if (const auto kind = static_cast<failure::type>(kinds[root]); kind != failure::type::none)
      failure{kind, text(text_of_rank(wire, root, own.what), " (on rank ", root, ")")}.raise();
  }
}

inline void require_same_among(messenger& wire, text_parts call) {
  const std::vector<std::uint64_t> hashes =
      gather_words(wire, std::hash<std::string>{}(join(all_digits, call)));
  const auto differs = std::ranges::find_if(hashes, [&](std::uint64_t each) { return each != hashes[0]; });
  if (differs == hashes.end()) return;
  const auto other = static_cast<int>(differs - hashes.begin());
  const std::string own = join(usual_digits, call);
  const std::string first = text_of_rank(wire, 0, own);
  fail("the ranks differ: rank 0 has '", first, "' and rank ", other, " has '", text_of_rank(wire, other, own),
       "'; all must make the same calls, with the same arguments to the last digit");
}

}  // namespace polylbm::detail
