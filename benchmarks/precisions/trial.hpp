#pragma once

#include <polylbm/polylbm.hpp>

#include <concepts>
#include <functional>
#include <string>
#include <vector>

namespace bench {

/// A precision and a storage, with the collision that suits them.
template <polylbm::precision P>
struct populations_in {
  using precision = P;
  using storage = polylbm::store_populations;
  using collision = polylbm::trt;

  /// The walls of `trt` do not move with the viscosity, and a high one settles sooner.
  static constexpr double viscosity_at_walls = 0.5;
};

template <polylbm::precision P>
struct moments_in {
  using precision = P;
  using storage = polylbm::store_moments;
  using collision = polylbm::regularized;

  static constexpr double viscosity_at_walls = 0.125;
};

template <class F>
concept format = std::same_as<F, populations_in<typename F::precision>> ||
                 std::same_as<F, moments_in<typename F::precision>>;

struct solution {
  double error;              ///< relative, against the closed form or the table
  Eigen::VectorXd velocity;  ///< of all cells
  double mlups;              ///< of the problem repeated over a box that no cache holds
  double bytes_per_cell;
};

/// One problem in one format.
struct trial {
  std::string problem;
  std::function<solution(const std::string& picture)> solve;  ///< draws none if the name is empty
};

/// A set-up near the end of what a format can do.
struct strain {
  std::string name;
  std::function<double()> error;
};

// Each format is compiled in a source file of its own.

template <format F>
std::vector<trial> trials();

template <format F>
std::vector<strain> strains();

}  // namespace bench
