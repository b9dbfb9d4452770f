#pragma once

#include <support/any_fluid.hpp>

#include <cmath>
#include <string>
#include <vector>

namespace test {

struct result {
  std::string what;
  std::string model;
  double expected;
  double measured;
  double tolerance;       ///< on the difference
  bool or_above = false;  ///< `expected` is a least value

  [[nodiscard]] bool holds() const {
    return or_above ? measured >= expected : std::abs(measured - expected) <= tolerance;
  }
};

using results = std::vector<result>;

/// The tests take the fewest models that show each point; the validation takes more.
enum class depth { brief, full };

results taylor_green(depth how);
results poiseuille(depth how);
results couette(depth how);
results sphere_array(depth how);
results porous_medium(depth how);
results cavity(depth how);

}  // namespace test
