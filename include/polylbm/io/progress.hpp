#pragma once

#include <polylbm/core/text.hpp>

#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <iomanip>
#include <string>
#include <string_view>

namespace polylbm::detail {

inline std::string duration_text(double seconds) {
  const auto whole = static_cast<std::int64_t>(std::min(seconds + 0.5, 1e15));
  if (whole < 60) return text(whole, " s");
  if (whole < 3600) return text(whole / 60, " min ", whole % 60, " s");
  return text(whole / 3600, " h ", whole / 60 % 60, " min");
}

/// One line that is rewritten on a terminal. In a file it becomes plain lines, ever further apart.
class progress_line {
 public:
  struct course {
    std::uint64_t first_step;
    std::uint64_t last_step;
    std::int64_t cells;
    bool may_end_early;
  };

  /// Silent if `out` is null.
  progress_line(std::FILE* out, const course& run)
      : out_(out), run_(run), live_(out != nullptr && isatty(fileno(out)) != 0) {}
  progress_line(const progress_line&) = delete;
  progress_line& operator=(const progress_line&) = delete;
  ~progress_line() { clear(); }

  /// `seconds` count from the start of the run.
  void update(std::uint64_t step, double seconds) {
    constexpr double longest_silence = 600;
    if (seconds < due_ && !live_) return;
    due_ = seconds + std::min(seconds, longest_silence);
    const double left =
        seconds / static_cast<double>(step - run_.first_step) * static_cast<double>(run_.last_step - step);
    const std::string line = text("step ", step, " of ", run_.last_step, ", ", speed(step, seconds), ", ",
                                  run_.may_end_early ? "at most " : "", duration_text(left), " left");
    put(live_ ? text('\r', line, erase_rest) : line + '\n');
    shown_ = live_;
  }

  /// Before anything else may print.
  void clear() {
    if (shown_) put(text('\r', erase_rest));
    shown_ = false;
  }

  void say(const std::string& line) {
    clear();
    put(line + '\n');
  }

  void finish(std::string_view how, std::uint64_t step, double seconds) {
    say(text(how, " at step ", step, " after ", duration_text(seconds),
             step > run_.first_step ? ", " + speed(step, seconds) : ""));
  }

 private:
  static constexpr std::string_view erase_rest = "\x1b[K";

  [[nodiscard]] std::string speed(std::uint64_t step, double seconds) const {
    const double mlups =
        static_cast<double>(run_.cells) * static_cast<double>(step - run_.first_step) / seconds / 1e6;
    return text(&std::fixed, std::setprecision(mlups < 100 ? 1 : 0), mlups, " MLUPS");
  }

  void put(const std::string& words) const {
    if (!out_) return;
    std::fputs(words.c_str(), out_);
    std::fflush(out_);
  }

  std::FILE* out_;
  course run_;
  bool live_;
  bool shown_ = false;
  double due_ = 10;
};

}  // namespace polylbm::detail
