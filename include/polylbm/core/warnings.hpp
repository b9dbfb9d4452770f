#pragma once

#include <cstdio>
#include <functional>
#include <mutex>
#include <string_view>
#include <utility>

namespace polylbm {

namespace detail {

struct warning_outlet {
  std::recursive_mutex lock;
  std::function<void(std::string_view)> handler;
};

inline warning_outlet& the_warning_outlet() {
  static warning_outlet outlet;
  return outlet;
}

inline void emit_warning(std::string_view message) {
  const std::scoped_lock turn(the_warning_outlet().lock);
  if (const auto handler = the_warning_outlet().handler) return handler(message);
  std::fprintf(stderr, "%.*s\n", static_cast<int>(message.size()), message.data());
}

}  // namespace detail

/// Sends the warnings of all solvers to a function instead of stderr, until an empty one is given. On several
/// ranks only the first calls it. If it throws, the call that warned throws on all ranks.
inline void on_warning(std::function<void(std::string_view)> handler) {
  const std::scoped_lock turn(detail::the_warning_outlet().lock);
  detail::the_warning_outlet().handler = std::move(handler);
}

}  // namespace polylbm
