#pragma once

#include <polylbm/core/config.hpp>
#include <polylbm/core/text.hpp>
#include <polylbm/core/warnings.hpp>
#include <polylbm/grid/team.hpp>

#include <cstdint>

namespace polylbm::detail {

/// What is legal, but seldom meant.
enum class doubt {
  empty_shape,
  no_fluid,
  pumping_wall,
  unmeasured_density,
  numerical_diffusion,
  patterns,
  repeated_ids,
  no_way_out,
  noisy_smooth_wall,
  floating_ends,
  copied_double_layer
};

/// Says a warning from the first rank. Collective.
POLYLBM_OUT_OF_LINE inline void warn(const team& ranks, text_parts message) {
  ranks.agree([&] {
    if (ranks.rank() == 0) emit_warning("polylbm warning: " + join(6, message));
  });
}

/// Lets a solver warn once of each doubt.
class warning_log {
 public:
  [[nodiscard]] bool is_open(doubt cause) const { return (closed_ & bit_of(cause)) == 0; }
  void close(doubt cause) { closed_ |= bit_of(cause); }

  /// Collective.
  template <printable... Parts>
  void once(doubt cause, const team& ranks, const Parts&... message) {
    if (!is_open(cause)) return;
    close(cause);
    warn(ranks, {message...});
  }

 private:
  static std::uint32_t bit_of(doubt cause) { return 1U << static_cast<unsigned>(cause); }

  std::uint32_t closed_ = 0;
};

}  // namespace polylbm::detail
