#include <support/catch.hpp>
#include <support/numbers.hpp>

#include <polylbm/geometry/rasterise.hpp>

#include <Eigen/Geometry>

#include <cmath>
#include <limits>
#include <vector>

namespace test {
namespace {

constexpr plbm::extents shape_box{9, 7, 6};

template <plbm::shape Shape>
std::vector<std::uint8_t> voxels_of(const Shape& solid) {
  const plbm::detail::cell_set cells = plbm::detail::rasterise(solid, shape_box);
  std::vector<std::uint8_t> voxels;
  plbm::detail::in_flat_order(plbm::box(shape_box), [&](plbm::cell at) {
    voxels.push_back(cells.contains(cells.where().unwrapped(at)) ? 1 : 0);
  });
  return voxels;
}

/// By brute force over the nearby images of each cell.
template <class Inside>
std::vector<std::uint8_t> voxels_of_images(const Inside& inside) {
  return voxels_of([&](const Eigen::Vector3d& position) {
    bool found = false;
    plbm::detail::in_flat_order({{-5, -5, -5}, {6, 6, 6}}, [&](plbm::cell image) {
      found = found || inside(position + Eigen::Vector3d(image.x * shape_box.x, image.y * shape_box.y,
                                                         image.z * shape_box.z));
    });
    return found;
  });
}

TEST_CASE("shapes/bounded ones wrap through the periodic faces") {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    INFO("seed " << seed);
    const Eigen::Vector3d centre = random_array(3, 3, 12, seed);
    const Eigen::Vector3d half = random_array(3, 3, 2.8, seed + 100);
    const Eigen::Vector3d along = seed % 2 == 0
                                      ? Eigen::Vector3d(random_array(3, 0, 1, seed + 200)).normalized()
                                      : Eigen::Vector3d::Unit(seed % 3);
    CHECK(voxels_of(plbm::sphere{centre, half[0]}) ==
          voxels_of_images([&](const Eigen::Vector3d& r) { return (r - centre).norm() < half[0]; }));
    CHECK(voxels_of(plbm::cuboid{centre - half, centre + half}) ==
          voxels_of_images([&](const Eigen::Vector3d& r) {
            return ((r - centre).cwiseAbs().array() < half.array()).all();
          }));
    CHECK(voxels_of(plbm::cylinder{centre, 3 * along, half[0] / 2, 4 * half[1]}) ==
          voxels_of_images([&](const Eigen::Vector3d& r) {
            return (r - centre).cross(along).norm() < half[0] / 2 &&
                   std::abs((r - centre).dot(along)) < 2 * half[1];
          }));
  }
}

/// The corners of a cuboid, in no common order, and each triangle with vertices of its own.
plbm::triangle_mesh mesh_of_cuboid(const Eigen::Vector3d& lower, const Eigen::Matrix3d& edges) {
  plbm::triangle_mesh mesh{Eigen::Matrix3Xd(3, 36), Eigen::VectorXi::LinSpaced(36, 0, 35).reshaped(3, 12)};
  for (int k = 0; k < 36; ++k) {
    const int face = k / 6;
    const int corner = k % 6 < 3 ? k % 6 : 6 - k % 6;
    Eigen::Vector3d shares;
    shares[face / 2] = face % 2;
    shares[(face / 2 + 1) % 3] = corner % 2;
    shares[(face / 2 + 2) % 3] = corner < 2 ? 0 : 1;
    mesh.vertices.col(k) = lower + edges * shares;
  }
  return mesh;
}

TEST_CASE("shapes/ellipsoids, cones and meshes wrap too, at any angle") {
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    INFO("seed " << seed);
    const Eigen::Vector3d centre = random_array(3, 3, 12, seed);
    const Eigen::Vector3d radii = random_array(3, 3, 2, seed + 100);
    const Eigen::Matrix3d axes =
        Eigen::Quaterniond(Eigen::Vector4d(random_array(4, 0, 1, seed + 200))).normalized().matrix();
    const auto local = [&](const Eigen::Vector3d& r) {
      return Eigen::Array3d((axes.transpose() * (r - centre)).array() / radii.array());
    };
    CHECK(voxels_of(plbm::ellipsoid{centre, radii, 2 * axes.col(0), axes.col(1) + axes.col(0)}) ==
          voxels_of_images([&](const Eigen::Vector3d& r) { return local(r).square().sum() < 1; }));
    CHECK(voxels_of(plbm::cone{centre, centre + 8 * axes.col(2), radii[0], 0.5}) ==
          voxels_of_images([&](const Eigen::Vector3d& r) {
            const double share = (r - centre).dot(axes.col(2)) / 8;
            return share > 0 && share < 1 &&
                   (r - centre).cross(axes.col(2)).norm() < std::lerp(radii[0], 0.5, share);
          }));
    CHECK(voxels_of(mesh_of_cuboid(centre, axes * radii.asDiagonal())) ==
          voxels_of_images(
              [&](const Eigen::Vector3d& r) { return (local(r) > 0).all() && (local(r) < 1).all(); }));
  }
}

TEST_CASE("shapes/a ray may meet a mesh's edges and corners exactly") {
  CHECK(voxels_of(mesh_of_cuboid({0.5, 1.5, 2.5}, 3 * Eigen::Matrix3d::Identity())) ==
        voxels_of(plbm::cuboid{{0.5, 1.5, 2.5}, {3.5, 4.5, 5.5}}));
}

TEST_CASE("shapes/a combination has the cells of its parts, each as it would wrap alone") {
  const auto marks = [](const auto& solid) {
    const std::vector<std::uint8_t> voxels = voxels_of(solid);
    return Eigen::ArrayXi(
        Eigen::Map<const Eigen::ArrayX<std::uint8_t>>(voxels.data(), std::ssize(voxels)).cast<int>());
  };
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    INFO("seed " << seed);
    const plbm::sphere ball{random_array(3, 3, 12, seed), 3.3};
    const plbm::cone spike{random_array(3, 3, 6, seed + 100), random_array(3, 3, 6, seed + 200), 2.5};
    const plbm::plane floor{{4, 3, 3}, random_array(3, 0, 1, seed + 300)};
    CHECK((marks(plbm::union_of{ball, spike}) == marks(ball).max(marks(spike))).all());
    CHECK((marks(plbm::intersection_of{ball, floor, plbm::smooth{spike}}) ==
           marks(ball) * marks(floor) * marks(spike))
              .all());
    CHECK((marks(plbm::difference_of{plbm::union_of{floor, spike}, ball}) ==
           marks(floor).max(marks(spike)) * (1 - marks(ball)))
              .all());
    CHECK((marks(plbm::smooth{plbm::complement{plbm::intersection_of{spike, plbm::complement{ball}}}}) ==
           1 - marks(spike) * (1 - marks(ball)))
              .all());
  }
}

TEST_CASE("shapes/samples may cover a part of the box, anywhere") {
  const std::vector<std::uint8_t> voxels{1, 1, 0, 0, 0, 0};
  const std::vector<double> distances{-1, -1, 1, 1, 2, 2};
  const std::vector<std::uint8_t> expected = voxels_of(plbm::cuboid{{8, -3, 20}, {9, -1, 21}});
  CHECK(voxels_of(plbm::voxel_mask{.voxels = voxels, .cells = plbm::extents{3, 2}, .offset = {8, -3, 20}}) ==
        expected);
  CHECK(voxels_of(plbm::sampled_distance{
            .values = distances, .cells = plbm::extents{3, 2}, .offset = {8, -3, 20}}) == expected);
  CHECK(voxels_of(plbm::signed_distance{[](const Eigen::Vector3d& r) { return r.y() - 2; }}) ==
        voxels_of(plbm::plane{{0, 2, 0}, {0, 1, 0}}));
}

TEST_CASE("shapes/a cell is solid if its centre is inside") {
  const auto count = [](const auto& solid) { return std::ranges::count(voxels_of(solid), 1); };
  CHECK(count(plbm::plane{.point = {0, 2, 0}, .normal = {0, 5, 0}}) == 9 * 2 * 6);
  CHECK(count(plbm::plane{.point = {0, 2.5, 0}, .normal = {0, -1, 0}}) == 9 * 4 * 6);
  CHECK(count(plbm::sphere{.center = {0.5, 0.5, 0.5}, .radius = 1}) == 1);
  CHECK(count(plbm::sphere{.center = {0.5 + 9e4, 0.5, 0.5 - 6e4}, .radius = 1.01}) == 7);
  CHECK(count(plbm::sphere{.radius = 0}) == 0);
  CHECK(count(plbm::sphere{.radius = 1e30}) == 9 * 7 * 6);
  CHECK(count(plbm::cuboid{.lower = {0.5, 0.5, 0.5}, .upper = {2.5, 1.5, 6.5}}) == 2 * 1 * 6);
  CHECK(count(plbm::cylinder{.axis = {1, 0, 0}, .radius = 1}) == 9 * 4);
}

TEST_CASE("shapes/a complement is all other cells, and a mask is its own cells") {
  const plbm::cylinder pipe{.center = {1, 0, 0}, .radius = 3};
  const std::vector<std::uint8_t> inside = voxels_of(pipe);
  std::vector<std::uint8_t> outside = inside;
  for (std::uint8_t& voxel : outside) voxel = 1 - voxel;
  CHECK(voxels_of(plbm::complement{pipe}) == outside);
  CHECK(voxels_of(plbm::complement{plbm::complement{pipe}}) == inside);
  CHECK(voxels_of(plbm::voxel_mask{inside}) == inside);
  CHECK(voxels_of(plbm::complement{plbm::voxel_mask{inside}}) == outside);

  const std::vector<std::uint8_t> scan = [&] {
    std::vector<std::uint8_t> voxels(inside.size());
    voxels[2 + 9 * (3 + 7 * 4)] = 255;
    return voxels;
  }();
  CHECK(voxels_of(plbm::voxel_mask{scan, plbm::array_order::x_fastest}) ==
        voxels_of(plbm::cuboid{{2, 3, 4}, {3, 4, 5}}));
}

TEST_CASE("shapes/bad ones are refused") {
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  const auto refused = [](const auto& solid, std::initializer_list<std::string_view> fragments) {
    check_refused([&] { voxels_of(solid); }, fragments);
  };
  refused(plbm::sphere{.radius = -2}, {"radius is -2", "0 or greater"});
  refused(plbm::complement{plbm::sphere{.center = {0, nan, 0}, .radius = 1}}, {"center is nan"});
  refused(plbm::sphere{.center = {1e12, 0, 0}, .radius = 1}, {"1e+12", "268435456"});
  refused(plbm::plane{}, {"normal is (0, 0, 0)", "not be zero"});
  refused(plbm::cylinder{.axis = {}, .radius = 1}, {"axis is (0, 0, 0)"});
  refused(plbm::cylinder{.radius = 1, .length = nan}, {"length is nan"});
  refused(plbm::cylinder{.axis = {1, 1, 1}, .radius = 1, .length = 1e9}, {"images", "at most 1000"});
  refused(plbm::cuboid{.lower = {0, 3, 0}, .upper = {1, 2, 1}}, {"(1, 2, 1)", "(0, 3, 0)"});
  const std::vector<std::uint8_t> too_few(5);
  refused(plbm::voxel_mask{too_few}, {"has 5 values", "need 378"});
  refused(plbm::voxel_mask{.voxels = too_few, .cells = plbm::extents{10}}, {"10 x 1 x 1", "9 x 7 x 6"});
  const std::vector<double> holed{0, nan};
  refused(plbm::sampled_distance{.values = holed, .cells = plbm::extents{2}}, {"value 1", "nan"});
  refused(plbm::signed_distance{[](const Eigen::Vector3d& r) { return std::sqrt(1 - r.x()); }},
          {"not a number"});
  refused(plbm::ellipsoid{.radii = {1, 0, 1}}, {"radius of the ellipsoid is 0"});
  refused(plbm::ellipsoid{{}, {1, 2, 3}, {1, 1, 0}, plbm::vector3{-2, -2, 0}}, {"along the first"});
  refused(plbm::union_of{plbm::sphere{}, plbm::cone{.radius = 1}}, {"base to its tip", "not be zero"});

  plbm::triangle_mesh mesh = mesh_of_cuboid({1, 1, 1}, Eigen::Matrix3d::Identity());
  mesh.triangles.conservativeResize(3, 11);
  refused(mesh, {"not closed", "edge from vertex", "(2, 1, 2)"});
  mesh.triangles(1, 4) = 36;
  refused(mesh, {"triangle 4 names vertex 36"});
  mesh.vertices(0, 7) = nan;
  refused(mesh, {"vertex 7", "nan"});
  refused(plbm::triangle_mesh{}, {"no triangles"});
}

}  // namespace
}  // namespace test
