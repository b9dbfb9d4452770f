#pragma once

#include <polylbm/core/config.hpp>

#include <cstdint>
#include <limits>

namespace polylbm::detail {

/// The first cell of a search, in flat order, and what was found there.
template <class Value>
struct finding {
  static constexpr std::int64_t nothing = std::numeric_limits<std::int64_t>::max();

  std::int64_t index = nothing;
  Value value{};

  POLYLBM_HOST_DEVICE explicit operator bool() const { return index != nothing; }
};

struct earlier {
  template <class Value>
  POLYLBM_HOST_DEVICE finding<Value> operator()(const finding<Value>& left, const finding<Value>& right) const {
    return right.index < left.index ? right : left;
  }
};

}  // namespace polylbm::detail
