#pragma once

#include <support/catch.hpp>

#include <polylbm/core/warnings.hpp>

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace test {

/// Collects the warnings while it lives.
class warning_trap {
 public:
  warning_trap() {
    polylbm::on_warning([this](std::string_view message) { messages_.emplace_back(message); });
  }
  warning_trap(const warning_trap&) = delete;
  warning_trap& operator=(const warning_trap&) = delete;
  ~warning_trap() { polylbm::on_warning({}); }

  /// Since the last check there must have been one warning with all these fragments, or without fragments none.
  void check(std::initializer_list<std::string_view> fragments) {
    const std::vector<std::string> found = std::exchange(messages_, {});
    const std::string first = found.empty() ? "" : found[0];
    INFO("the first warning is: " << first);
    CHECK(found.size() == (fragments.size() == 0 ? 0 : 1));
    for (const std::string_view fragment : fragments) CHECK(first.find(fragment) != std::string::npos);
  }

 private:
  std::vector<std::string> messages_;
};

}  // namespace test
