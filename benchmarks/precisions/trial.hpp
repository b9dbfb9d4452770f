#pragma once

#include <polylbm/core/precision.hpp>
#include <polylbm/core/values.hpp>

#include <functional>
#include <string>
#include <vector>

namespace bench {

struct solution {
  double error;              ///< relative, against the closed form or the table
  Eigen::VectorXd velocity;  ///< of all cells
  double mlups;              ///< of the problem repeated over a box that no cache holds
  double bytes_per_cell;
};

/// One problem in one precision.
struct trial {
  std::string problem;
  std::function<solution(const std::string& picture)> solve;  ///< draws none if the name is empty
};

/// A set-up near the end of what a precision can do.
struct strain {
  std::string name;
  std::function<double()> error;
};

// Each precision is compiled in a source file of its own.

template <polylbm::precision P>
std::vector<trial> trials();

template <polylbm::precision P>
std::vector<strain> strains();

}  // namespace bench
