#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace bench {

struct measurement {
  std::string backend;
  std::int64_t cells = 0;
  double seconds = 0;      ///< for one step, or one sum
  double bytes_moved = 0;  ///< the least that it could move
  double memory_rate = 0;  ///< bytes a second, measured in turns with it
  double bytes_held = 0;
  int iterations = 0;     ///< of the Poisson solver, in the last step
  double efficiency = 1;  ///< of ranks, against as many that do not communicate

  [[nodiscard]] double mlups() const { return static_cast<double>(cells) / seconds / 1e6; }
  [[nodiscard]] double bandwidth_share() const { return bytes_moved / seconds / memory_rate; }
  [[nodiscard]] double bytes_per_cell() const { return bytes_held / static_cast<double>(cells); }
};

struct row {
  std::string name;
  std::function<measurement()> run;
};

/// The same names in both precisions. Each precision has a source file, so that they compile side by side.
template <std::floating_point Real>
std::vector<row> rows();

}  // namespace bench
