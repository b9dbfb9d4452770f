#pragma once

#include <polylbm/field/state/reader.hpp>
#include <polylbm/field/state/writer.hpp>

#include <cstdint>
#include <functional>
#include <string>

namespace polylbm::detail {

/// A solver or an array in a checkpoint. Loading has three rounds, so that a refusal changes nothing: `admit`
/// looks at a few small values, `prepare` builds the new state beside the old, and its result swaps that in.
struct checkpoint_part {
  std::function<void(state_writer&)> describe;
  std::function<void(const state_reader&)> admit;
  std::function<std::function<void()>(const state_reader&)> prepare;

  // Only a solver has these.
  std::function<std::uint64_t()> steps{};
  std::string* last_file = nullptr;
};

}  // namespace polylbm::detail
