#pragma once

#include <polylbm/core/errors.hpp>
#include <polylbm/core/on_demand.hpp>
#include <polylbm/geometry/forms/form.hpp>
#include <polylbm/geometry/shapes.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <map>
#include <memory>
#include <utility>
#include <vector>

namespace polylbm::detail {

/// A point is inside a closed mesh if the ray from it along z crosses an odd number of triangles.
template <on_demand = void>
class closed_mesh {
 public:
  explicit closed_mesh(const triangle_mesh& given) {
    if (given.triangles.cols() == 0) fail("the mesh has no triangles");
    const std::vector<int> merged = take_vertices(given.vertices);
    for (Eigen::Index k = 0; k < given.triangles.cols(); ++k) {
      triangle corners{};
      for (int c = 0; c < 3; ++c) {
        const int vertex = given.triangles(c, k);
        if (vertex < 0 || vertex >= std::ssize(merged))
          fail("triangle ", k, " names vertex ", vertex, "; the mesh has ", merged.size(), ", counted from 0");
        corners[c] = merged[vertex];
      }
      std::ranges::sort(corners);
      if (corners[0] != corners[1] && corners[1] != corners[2]) triangles_.push_back(corners);
    }
    require_closed();
    sort_into_bins();
  }

  [[nodiscard]] bounds known() const { return bounds::between(lower_, upper_, false); }

  [[nodiscard]] bool holds(const vec<double>& point) const {
    const std::vector<int>& near = bins_[bin_along(0, point[0]) * side_ + bin_along(1, point[1])];
    return std::ranges::count_if(near, [&](int k) { return lies_above(triangles_[k], point); }) % 2 == 1;
  }

 private:
  using triangle = std::array<int, 3>;  ///< rising, so that neighbours judge the edge between them alike

  /// Returns the first vertex at each one's place, since some formats repeat a vertex for each triangle.
  std::vector<int> take_vertices(const Eigen::Matrix3Xd& given) {
    std::map<std::array<double, 3>, int> first_at;
    std::vector<int> merged;
    for (int k = 0; k < given.cols(); ++k) {
      const vec<double> at{given(0, k), given(1, k), given(2, k)};
      require_finite(printed_by([&](std::ostream& out) { out << "vertex " << k << " of the mesh"; }), at);
      vertices_.push_back(at);
      merged.push_back(first_at.try_emplace({at[0], at[1], at[2]}, k).first->second);
      for (int a = 0; a < 3; ++a) {
        lower_[a] = std::min(lower_[a], at[a]);
        upper_[a] = std::max(upper_[a], at[a]);
      }
    }
    return merged;
  }

  void require_closed() const {
    std::vector<std::pair<int, int>> edges;
    for (const auto& [a, b, c] : triangles_) edges.insert(edges.end(), {{a, b}, {b, c}, {a, c}});
    std::ranges::sort(edges);
    for (std::size_t k = 0; k < edges.size(); k += 2) {
      if (k + 1 < edges.size() && edges[k] == edges[k + 1]) continue;
      const auto [from, to] = edges[k];
      fail("the mesh is not closed: the edge from vertex ", from, " at ", vertices_[from], " to vertex ", to,
           " at ", vertices_[to], " is open, as no triangle joins it on one side");
    }
  }

  void sort_into_bins() {
    side_ = 1 + static_cast<int>(std::sqrt(triangles_.size()) / 2);
    bins_.resize(side_ * side_);
    for (int k = 0; k < std::ssize(triangles_); ++k) {
      box covered;
      for (const int corner : triangles_[k]) {
        const vec<double>& at = vertices_[corner];
        covered = enclosing{}(covered, only({bin_along(0, at[0]), bin_along(1, at[1]), 0}));
      }
      in_flat_order(covered, [&](cell bin) { bins_[bin.x * side_ + bin.y].push_back(k); });
    }
  }

  [[nodiscard]] int bin_along(int a, double position) const {
    const double share = (position - lower_[a]) / (upper_[a] - lower_[a]);
    return share > 0 ? static_cast<int>(std::min(share * side_, side_ - 1.0)) : 0;
  }

  /// Seen from above, twice the area between an edge and a point, and the side on which the point lies.
  struct wedge {
    double area;
    int side;
  };

  /// A point on the edge counts as moved a little along x, and far less along y.
  [[nodiscard]] wedge wedge_of(int from, int to, const vec<double>& point) const {
    const vec<double> a = vertices_[from] - point;
    const vec<double> b = vertices_[to] - point;
    const auto order = [](double left, double right) { return left > right ? 1 : left < right ? -1 : 0; };
    int side = order(a[0] * b[1], a[1] * b[0]);
    if (side == 0) side = a[1] != b[1] ? order(a[1], b[1]) : order(b[0], a[0]);
    return {a[0] * b[1] - a[1] * b[0], side};
  }

  [[nodiscard]] bool lies_above(const triangle& corners, const vec<double>& point) const {
    const auto [a, b, c] = corners;
    const wedge ab = wedge_of(a, b, point);
    const wedge bc = wedge_of(b, c, point);
    const wedge ac = wedge_of(a, c, point);
    if (std::abs(ab.side + bc.side - ac.side) != 3) return false;
    const double base = vertices_[a][2];
    const double rise = ab.area * (vertices_[c][2] - base) - ac.area * (vertices_[b][2] - base);
    const double area = ab.area + bc.area - ac.area;
    return base + (area != 0 ? rise / area : 0) > point[2];
  }

  std::vector<vec<double>> vertices_;
  std::vector<triangle> triangles_;
  vec<double> lower_{unbounded, unbounded, unbounded};
  vec<double> upper_{-unbounded, -unbounded, -unbounded};
  int side_ = 1;
  std::vector<std::vector<int>> bins_;  ///< the triangles over each square of a grid in x and y
};

template <on_demand Later = void>
any_form form_of(const triangle_mesh& solid, const box_part& /*part*/) {
  const auto mesh = std::make_shared<const closed_mesh<Later>>(solid);
  return {mesh->known(), [mesh](const vec<double>& point) { return mesh->holds(point); }};
}

}  // namespace polylbm::detail
