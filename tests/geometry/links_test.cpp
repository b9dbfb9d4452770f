#include <support/backend.hpp>
#include <support/catch.hpp>

#include <polylbm/polylbm.hpp>

#include <algorithm>
#include <cstdint>
#include <set>
#include <vector>

namespace test {
namespace {

namespace inner = plbm::detail;

template <class T>
std::vector<T> downloaded(const T* values, std::int64_t count) {
  std::vector<T> host(count);
  inner::copy(backend{}, host.data(), values, count * sizeof(T));
  return host;
}

/// Solids in a periodic box, and their links.
struct scene {
  inner::domain parts{{13, 11, 9}};
  inner::cell_owners<backend> owners{{}, parts.part()};
  inner::link_list<backend> list{backend{}};

  template <class Shape>
  inner::solid_slot add(const Shape& shape, inner::link_kind kind) {
    const inner::patch<backend> cells({}, parts.part(), inner::rasterise(shape, parts.part()));
    owners.make_room();
    const inner::solid_slot slot = owners.take_slot();
    owners.describe(slot, cells, {}, {kind});
    owners.claim(slot, cells);
    inner::wait(backend{});
    return slot;
  }

  [[nodiscard]] inner::link_search search(inner::link_group group) const {
    return {inner::velocity_set_of<plbm::d3q19>, owners.map(), parts.part(), group};
  }
};

struct count_member {
  POLYLBM_HOST_DEVICE double operator()(std::int64_t /*member*/) const { return 1; }
};

TEST_CASE("links/each of a group is found once, and cut on its solid's surface") {
  const Eigen::Vector3d centre(0.7, 5.2, 8.6);  // the sphere wraps
  const auto offset_of = [&](const Eigen::Vector3d& point) {
    const Eigen::Array3d sides(13, 11, 9);
    const Eigen::Array3d offset = point - centre;
    return Eigen::Vector3d(offset - sides * (offset / sides).round());
  };
  scene made;
  const inner::solid_slot ball = made.add(plbm::sphere{centre, 2.8}, inner::link_kind::on_surface);
  made.add(plbm::cuboid{{6, 2, 3}, {7, 3, 4}}, inner::link_kind::halfway);
  made.list.find(made.search(inner::link_group::smooth));
  const inner::link_view view = made.list.view();

  std::set<std::int64_t> expected;
  inner::in_flat_order(made.parts.whole(), [&](plbm::cell at) {
    const auto in_ball = [&](plbm::cell where) { return offset_of(inner::position_of(where)).norm() < 2.8; };
    for (int i = 0; i < 19 && !in_ball(at) && at != plbm::cell{6, 2, 3}; ++i) {
      const plbm::cell next = at + plbm::d3q19::velocities[i];
      if (in_ball(next)) expected.insert(19 * inner::flat_index(made.parts.whole(), at) + i);
    }
  });
  REQUIRE(view.room == std::ssize(expected));

  const auto links = downloaded(view.links, view.room);
  const auto cuts = downloaded(view.cuts, view.room);
  for (std::int64_t k = 0; k < view.room; ++k) {
    CHECK(expected.erase(19 * inner::flat_index(made.parts.whole(), links[k].from) + links[k].direction) == 1);
    CHECK((links[k].owner == ball));
    const plbm::cell step = plbm::d3q19::velocities[links[k].direction];
    const Eigen::Vector3d cut =
        inner::position_of(links[k].from) + cuts[k].fraction * Eigen::Vector3d(step.x, step.y, step.z);
    CHECK(std::abs(offset_of(cut).norm() - 2.8) < 1e-7);
  }

  const inner::segments by_owner{view.starts, made.owners.map().slots};
  const caller_array<double> counts(by_owner.room());
  inner::sum_segments(backend{}, by_owner, count_member{}, counts.data());
  CHECK(counts.on_host()[ball] == static_cast<double>(view.room));
  const auto members = downloaded(view.members, view.room);
  CHECK(std::ranges::is_sorted(members, {},
                               [&](inner::link_index k) { return inner::solid_slot{links[k].owner}; }));
}

TEST_CASE("links/each shape keeps its signed distance") {
  const inner::domain parts({12, 12, 12});
  const auto distance_to = [&](const auto& shape, const plbm::vec<double>& point) {
    return inner::rasterise(shape, parts.part()).outline().distance(point);
  };
  const plbm::cylinder rod{.center = {6, 6, 6}, .radius = 2, .length = 4};
  CHECK(distance(distance_to(plbm::plane{{0, 2, 0}, {0, 3, 4}}, {7, 7, 5}), 7) < 1e-14);
  CHECK(distance(distance_to(plbm::sphere{{1, 1, 1}, 1}, {10, 9, 1}), 4) < 1e-14);
  CHECK(distance(distance_to(rod, {11, 6, 0}), 5) < 1e-14);
  CHECK(distance(distance_to(plbm::complement{rod}, {6.5, 6, 6}), 1.5) < 1e-14);
  CHECK(distance(distance_to(plbm::cuboid{{4, 4, 4}, {8, 7, 6}}, {6, 5, 5.5}), -0.5) < 1e-14);
}

}  // namespace
}  // namespace test
