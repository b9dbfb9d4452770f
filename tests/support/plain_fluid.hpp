#pragma once

#include <support/fluids.hpp>

#include <Eigen/QR>

#include <algorithm>
#include <vector>

namespace test {

/// An oracle that shares no arithmetic with the library: two grids, whole populations, and a dense collision
/// matrix.
class plain_fluid {
 public:
  plain_fluid(const variant& kind, const setup& options, const array& populations)
      : f(by_cell(populations, kind.directions())),
        force(plbm::detail::to_result(options.body_force).replicate(1, f.cols())),
        wall_velocity(Eigen::MatrixXd::Zero(3, f.cols())),
        is_wall(array::Zero(f.cols())),
        kind_(kind),
        cells_(options.cells),
        c_(3, kind.directions()) {
    for (int i = 0; i < kind.directions(); ++i) {
      for (int a = 0; a < 3; ++a) c_(a, i) = kind.velocities[i][a];
    }
    build_matrices(options);
  }

  void step() {
    Eigen::MatrixXd sent = f;
    for (int index = 0; index < f.cols(); ++index) {
      if (is_wall[index] == 0) sent.col(index) = collided(f.col(index), force.col(index));
    }
    if (wall_density == 0 && !(wall_velocity * is_wall.asDiagonal()).isZero(0))
      wall_density = f.colwise().sum().dot((1 - is_wall.array()).matrix()) / (1 - is_wall.array()).sum();
    wall_force.setZero();
    plbm::detail::in_flat_order(cells_, [&](plbm::cell at) {
      const auto here = plbm::detail::flat_index(cells_, at);
      for (int i = 0; i < kind_.directions() && is_wall[here] == 0; ++i) {
        const auto source =
            plbm::detail::flat_index(cells_, plbm::detail::wrapped(cells_, at - kind_.velocities[i]));
        f(i, here) = sent(i, source);
        if (plane) cross_plane(sent, at, i);
        if (is_wall[source] == 0) continue;
        const auto back = std::ranges::find(kind_.velocities, -kind_.velocities[i]) - kind_.velocities.begin();
        f(i, here) =
            sent(back, here) + 6 * kind_.weights[i] * wall_density * c_.col(i).dot(wall_velocity.col(source));
        wall_force -= c_.col(i) * (sent(back, here) + f(i, here));
      }
    });
  }

  /// With zeros in the walls, and with the equilibrium's ghosts if the variant keeps none.
  [[nodiscard]] array populations() const {
    Eigen::MatrixXd kept = f;
    for (int index = 0; kind_.keeps_moments() && index < f.cols(); ++index) {
      const double density = f.col(index).sum();
      if (is_wall[index] == 0)
        kept.col(index) += ghosts_ * (at_equilibrium(density, c_ * f.col(index) / density) - f.col(index));
    }
    return (kept * (1 - is_wall.array()).matrix().asDiagonal()).reshaped();
  }

  /// The projector on the modes beyond the stress.
  [[nodiscard]] const Eigen::MatrixXd& ghosts() const { return ghosts_; }

  Eigen::MatrixXd f;
  Eigen::MatrixXd force;
  Eigen::MatrixXd wall_velocity;
  array is_wall;
  double wall_density = 0;  ///< the mean when a wall first moves
  Eigen::Vector3d wall_force = Eigen::Vector3d::Zero();
  std::optional<plbm::shear_axes> plane;
  plbm::shear_state shear;

 private:
  /// What comes from the image of the box above or below, if population i of this cell does.
  void cross_plane(const Eigen::MatrixXd& sent, plbm::cell at, int i) {
    const int flow = static_cast<int>(plane->flow);
    const int normal = static_cast<int>(plane->normal);
    plbm::cell source = at - kind_.velocities[i];
    const int image = source[normal] < 0 ? -1 : source[normal] >= cells_.upper[normal] ? 1 : 0;
    if (image == 0) return;
    const double along = source[flow] - image * shear.offset;
    double arriving = 0;
    for (const double whole : {std::floor(along), std::floor(along) + 1}) {
      source[flow] = static_cast<int>(whole);
      const auto index = plbm::detail::flat_index(cells_, plbm::detail::wrapped(cells_, source));
      const double density = sent.col(index).sum();
      const Eigen::Vector3d u = (c_ * sent.col(index) - force.col(index) / 2) / density;
      const array kick = at_equilibrium(density, u + image * shear.velocity * Eigen::Vector3d::Unit(flow)) -
                         at_equilibrium(density, u);
      arriving += (1 - std::abs(along - whole)) * (sent(i, index) + kick[i]);
    }
    f(i, plbm::detail::flat_index(cells_, at)) = arriving;
  }

  /// The projector, orthogonal under the weights, on the span of the columns.
  [[nodiscard]] Eigen::MatrixXd projector(const Eigen::MatrixXd& polynomials) const {
    const Eigen::MatrixXd weighted = kind_.weights.asDiagonal() * polynomials;
    const Eigen::MatrixXd gram = polynomials.transpose() * weighted;
    return weighted * gram.completeOrthogonalDecomposition().pseudoInverse() * polynomials.transpose();
  }

  void build_matrices(const setup& options) {
    const double shear = 2 / (6 * options.viscosity + 1);
    plbm::four_rates<double> rates{shear, shear, shear, shear};
    if (kind_.collision == "trt" || kind_.collision == "mrt") rates.odd = (4 - 2 * shear) / (2 - shear / 4);
    if (const plbm::mrt& own = options.collision; kind_.collision.ends_with("mrt") && own.odd_rate > 0) {
      rates = {shear, own.bulk_rate, own.odd_rate, own.even_rate};
    }
    if (kind_.collision == "regularized" || kind_.keeps_moments()) rates.odd = rates.even = 1;

    const int q = kind_.directions();
    Eigen::MatrixXd monomials(q, 11);  // 1, c, c², then the other quadratic ones
    Eigen::MatrixXd reversal(q, q);
    for (int i = 0; i < q; ++i) {
      const double x = c_(0, i);
      const double y = c_(1, i);
      const double z = c_(2, i);
      monomials.row(i) << 1, x, y, z, x * x + y * y + z * z, x * x, y * y, z * z, x * y, x * z, y * z;
      for (int j = 0; j < q; ++j) reversal(i, j) = kind_.velocities[i] == -kind_.velocities[j] ? 1 : 0;
    }
    const Eigen::MatrixXd identity = Eigen::MatrixXd::Identity(q, q);
    const Eigen::MatrixXd conserved = projector(monomials.leftCols(4));
    const Eigen::MatrixXd up_to_bulk = projector(monomials.leftCols(5));
    const Eigen::MatrixXd up_to_stress = projector(monomials);
    ghosts_ = identity - up_to_stress;
    relaxation_ = rates.bulk * (up_to_bulk - conserved) + rates.shear * (up_to_stress - up_to_bulk) +
                  (rates.even * (identity + reversal) + rates.odd * (identity - reversal)) / 2 * ghosts_;
  }

  [[nodiscard]] array at_equilibrium(double density, const Eigen::Vector3d& u) const {
    array result(c_.cols());
    for (int i = 0; i < c_.cols(); ++i) {
      const Eigen::Vector3d c = c_.col(i);
      const double along = c.dot(u);
      double quadratic = 4.5 * along * along - 1.5 * u.squaredNorm();
      if (kind_.stencil == "d3q19") {
        const double by_shell[] = {-u.squaredNorm(), 6 * along * along - 3 * u.squaredNorm(),
                                   4.5 * along * along - 1.5 * c.cwiseProduct(u).squaredNorm()};
        quadratic = by_shell[static_cast<int>(c.squaredNorm())];
      }
      result[i] = kind_.weights[i] * density * (1 + 3 * along + quadratic);
    }
    return result;
  }

  [[nodiscard]] array collided(const array& before, const Eigen::Vector3d& push) const {
    const double density = before.sum();
    const Eigen::Vector3d u = (c_ * before + push / 2) / density;
    const Eigen::ArrayXd pushed = c_.transpose() * push;
    const array source =
        kind_.weights.array() * (3 * pushed + 9 * (c_.transpose() * u).array() * pushed - 3 * u.dot(push));
    return before + source - relaxation_ * (before - at_equilibrium(density, u) + source / 2);
  }

  variant kind_;
  plbm::box cells_;
  Eigen::Matrix3Xd c_;
  Eigen::MatrixXd ghosts_;
  Eigen::MatrixXd relaxation_;
};

}  // namespace test
