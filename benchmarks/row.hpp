#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace bench {

/// The side of the large boxes, if it is not the backend's usual one.
inline int chosen_side = 0;

struct measurement {
  std::string backend;
  std::int64_t cells = 0;
  std::vector<double> turns;  ///< the seconds for one step, or one sum, in rising order
  double bytes_moved = 0;     ///< the least that it could move
  double memory_rate = 0;     ///< bytes a second, measured in turns with it
  double bytes_held = 0;
  int iterations = 0;     ///< of the Poisson solver, in the last step
  double efficiency = 1;  ///< of ranks, against as many that do not communicate

  [[nodiscard]] measurement for_one_of(int steps) const {
    measurement one = *this;
    for (double& seconds : one.turns) seconds /= steps;
    return one;
  }

  /// The best turn: other load on the machine only slows one.
  [[nodiscard]] double seconds() const { return turns.front(); }
  [[nodiscard]] double mlups() const { return static_cast<double>(cells) / seconds() / 1e6; }
  [[nodiscard]] double median_mlups() const { return mlups() * seconds() / turns[turns.size() / 2]; }
  /// The range of the middle half of the turns, over their median.
  [[nodiscard]] double spread() const {
    return (turns[3 * turns.size() / 4] - turns[turns.size() / 4]) / turns[turns.size() / 2];
  }
  [[nodiscard]] double bandwidth_share() const { return bytes_moved / seconds() / memory_rate; }
  [[nodiscard]] double bytes_per_cell() const { return bytes_held / static_cast<double>(cells); }
};

struct row {
  std::string name;
  std::function<measurement()> run;
};

std::vector<std::string> precision_names();

/// With the Python that has lbmpy, `trt` takes turns with the rows of that peer.
std::vector<row> rows(const std::string& precision, const std::string& python);

}  // namespace bench
