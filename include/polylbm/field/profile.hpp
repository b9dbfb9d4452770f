#pragma once

// The means of a quantity in the planes across an axis.

#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/core/function_ref.hpp>
#include <polylbm/core/on_demand.hpp>
#include <polylbm/field/accessor.hpp>
#include <polylbm/grid/team.hpp>

#include <cstddef>
#include <span>
#include <vector>

namespace polylbm::detail {

/// A sum of cells and their number. Cells that count displace those that do not.
template <int Components>
struct tally {
  vec<double, Components> sum;
  double cells;
  double counted;  ///< 1 or 0, so that the host can read tallies of any size as rows of numbers
};

/// Tallies the line of cells that starts at a cell of `face` and runs along an axis.
template <accessor A>
struct tally_line {
  A source;
  box face;
  int along;
  tally<A::value_type::size>* lines;

  POLYLBM_HOST_DEVICE void operator()(cell start) const {
    tally<A::value_type::size> line{};
    for (cell at = start; at[along] < source.cells().upper[along]; ++at[along]) {
      const bool counts = source.counts(at);
      if (counts && line.counted == 0) line = {{}, 0, 1};
      if (!counts && line.counted != 0) continue;
      line.sum = line.sum + numbers_of<A>(source.read(at));
      ++line.cells;
    }
    lines[flat_index(face, start)] = line;
  }
};

/// Fills an array on the host with the tallies of the lines that start in a face and run along an axis.
using line_tallies = function_ref<void(const box& face, int along, std::span<double> host)>;

/// The means of all planes of `whole`, from the `own` cells of each rank: a row for each plane.
template <on_demand = void>
Eigen::MatrixXd plane_means(const team& ranks, const box& whole, const box& own, int components, axis direction,
                            line_tallies tally_lines) {
  const int normal = index_of(direction);
  const int first = normal == 0 ? 1 : 0;
  const int second = normal == 2 ? 1 : 2;
  const int along = own.size()[first] > own.size()[second] ? first : second;
  const box face = sheet_of(own, along, own.lower[along]);
  const std::size_t width = components + 2;
  std::vector<double> lines(face.volume() * width);
  tally_lines(face, along, lines);

  // Each plane has a sum and its number of cells, for the lines that do not count and then for those that do.
  const int planes = whole.size()[normal];
  std::vector<double> sums(2 * width * planes);
  const auto sum_of = [&](int plane, bool counted) { return &sums[(2 * plane + (counted ? 1 : 0)) * width]; };
  in_flat_order(face, [&](cell at) {
    const double* const line = &lines[flat_index(face, at) * width];
    double* const sum = sum_of(at[normal] - whole.lower[normal], line[components + 1] != 0);
    for (int k = 0; k <= components; ++k) sum[k] += line[k];
  });
  ranks.add_up(sums);

  Eigen::MatrixXd means(planes, components);
  for (int plane = 0; plane < planes; ++plane) {
    const double* const sum = sum_of(plane, sum_of(plane, true)[components] > 0);
    for (int k = 0; k < components; ++k) means(plane, k) = sum[k] / sum[components];
  }
  return means;
}

}  // namespace polylbm::detail
