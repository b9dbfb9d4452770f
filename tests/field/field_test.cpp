#include <support/backend.hpp>
#include <support/catch.hpp>

#include <polylbm/polylbm.hpp>

#include <limits>
#include <new>
#include <numeric>
#include <vector>

namespace test {
namespace {

TEMPLATE_TEST_CASE("field/ghosts are reached, filled and left out of sums", "", float, double) {
  plbm::field<TestType, 2, backend> values(plbm::extents{4, 3, 2}, 1);
  const plbm::cell ghost{-1, 3, 2};
  CHECK(values.get(values.stored()).isZero(0));
  values.fill({1, 2});
  values.add({0.5, 0});
  CHECK(values.get(ghost) == Eigen::Vector2d(1.5, 2));
  values.set(ghost, {7, 8});
  values.add(ghost, {1, 1});
  values.add(plbm::cell{3, 2, 1}, {10, 0});
  CHECK(values.get(plbm::box{ghost, {0, 4, 3}}) == Eigen::Vector2d(8, 9));
  CHECK(values.sum() == Eigen::Vector2d(24 * 1.5 + 10, 48));
  CHECK(values.sum(values.stored()) == values.sum());

  values.fill({{-1, 0, 0}, {1, 3, 2}}, {0, -1});
  const Eigen::MatrixXd means = plbm::profile(values, plbm::axis::x);
  CHECK(distance(flat(means), (array(8) << 0, -1, 1.5, 2, 1.5, 2, 1.5 + 10.0 / 6, 2).finished()) <= 1e-15);

  check_refused<std::out_of_range>(
      [&] {
        values.set(plbm::cell{-2, 0, 0}, {});
      },
      {"(-2, 0, 0)", "[(-1, -1, -1), (5, 4, 3))"});
  check_refused<std::out_of_range>([&] { values.fill({{0, 0, 0}, {6, 1, 1}}, {}); }, {"(6, 1, 1)"});
}

TEMPLATE_TEST_CASE("field/a box is set from a flat array or a function of position", "", float, double) {
  plbm::field<TestType, 13, backend> values(plbm::box{{10, -5, 0}, {13, -3, 4}});
  const plbm::box part{{11, -5, 1}, {13, -3, 4}};
  std::vector<float> numbers(part.volume() * 13);
  std::iota(numbers.begin(), numbers.end(), 0.0F);
  values.set(part, numbers);
  CHECK(values.get(plbm::cell{12, -4, 2})[5] == ((1 * 2 + 1) * 3 + 1) * 13 + 5);
  CHECK(values.get(plbm::cell{10, -4, 2}).isZero(0));

  const Eigen::Matrix2Xd two_rows = values.get(part).transpose().replicate(2, 1);
  values.add(part, two_rows.row(1));  // strided
  CHECK(distance(values.get(part), 2 * two_rows.row(0).transpose()) == 0);

  plbm::field<TestType, 1, backend> heights(values.cells());
  heights.set(part, [](const Eigen::Vector3d& position) { return position.x() + 100 * position.y(); });
  heights.add(part, [](const Eigen::Vector3d& position) { return position.z(); });
  CHECK(heights.get(plbm::cell{12, -4, 2}) == 12.5 - 350 + 2.5);
}

TEST_CASE("field/a large array moves in slabs, and one bad value stops all of them") {
  plbm::field<double, 3, backend> values(plbm::extents{150, 140, 141});
  array numbers = random_array(3 * values.cells().volume(), 0, 1, 1);
  values.set(values.cells(), numbers);
  const array kept = numbers;
  numbers *= 2;
  numbers.tail(1)[0] = std::numeric_limits<double>::infinity();
  check_refused([&] { values.set(values.cells(), numbers); }, {"component 2", "cell (149, 139, 140)", "inf"});
  CHECK(distance(values.get(values.cells()), kept) == 0);
}

TEST_CASE("field/sums accumulate in double and repeat bit for bit") {
  plbm::field<float, 1, backend> values(plbm::extents{131, 97, 83});
  values.fill(0.1);
  const auto volume = static_cast<double>(values.cells().volume());
  CHECK(distance(values.sum(), volume * double{0.1F}) <= 1e-15);
  values.set(values.cells(), random_array(values.cells().volume(), 0, 1e6, 2));
  const double first = values.sum();
  for (int repeat = 0; repeat < 5; ++repeat) CHECK(values.sum() == first);
}

TEST_CASE("field/a view follows the caller's strides, and clips a global box") {
  // Cells (5..7, 2..3, 0) with a ghost on each side in x, three components of four, and y running backwards.
  const caller_array<float> memory(5 * 2 * 4, -1);
  const plbm::field_view<float, 3> view(memory.data() + 20, {{5, 2, 0}, {8, 4, 1}},
                                        {.x = 4, .y = -20, .z = 0, .component = 1}, {1, 0, 0});
  plbm::fill(backend{}, view, {0, 0, 0});
  plbm::set(backend{}, view, plbm::cell{4, 3, 0}, {1, 2, 3});
  plbm::add(backend{}, view, plbm::cell{6, 2, 0}, {4, 5, 6});
  std::vector<float> expected(40);
  for (int k = 3; k < 40; k += 4) expected[k] = -1;
  std::iota(expected.begin(), expected.begin() + 3, 1.0F);
  std::iota(expected.begin() + 28, expected.begin() + 31, 4.0F);
  CHECK(memory.on_host() == expected);

  const plbm::box global{{0, 0, 0}, {7, 3, 2}};
  const array numbers = random_array(3 * global.volume(), 0, 1, 3).cast<float>().cast<double>();
  plbm::set(backend{}, view, global, numbers);
  const Eigen::MatrixXd read = by_cell(plbm::get(backend{}, view, global), 3);
  plbm::detail::in_flat_order(global, [&](plbm::cell at) {
    const auto index = plbm::detail::flat_index(global, at);
    CHECK(read.col(index) == (view.stored().contains(at) ? 1 : 0) * numbers.segment<3>(3 * index));
  });
  const plbm::field_view<const float, 3> read_only = view;
  CHECK(distance(plbm::sum(backend{}, read_only, global),
                 read.rowwise().sum() - plbm::get(backend{}, view, plbm::cell{4, 2, 0})) <= 1e-15);
  CHECK(plbm::sum(backend{}, read_only, {{0, 0, 0}, {2, 2, 2}}).isZero(0));
}

TEST_CASE("field/bad input") {
  using scalar = plbm::field<float, 1, backend>;
  check_refused([] { scalar(plbm::extents{3, 0, 1}); }, {"3 x 0 x 1"});
  check_refused([] { scalar(plbm::extents{3}, -1); }, {"ghost layers are (-1, -1, -1)"});
  check_refused(
      [] {
        scalar(plbm::box{{-2000000000, 0, 0}, {2000000000, 1, 1}});
      },
      {"-2000000000", "268435456"});
  check_refused<std::bad_alloc>([] { scalar(plbm::extents{1 << 20, 1 << 20, 1}); }, {"4398046511104 bytes"});
  check_refused([] { plbm::field_view<float>(nullptr, plbm::box(plbm::extents{1}), plbm::layout::flat); },
                {"null"});

  scalar values(plbm::extents{2, 2});
  check_refused([&] { values.fill(1e39); }, {"1e+39", "3.40282"});
  check_refused([&] { values.set(values.cells(), Eigen::Matrix2d::Identity().eval()); }, {"2 x 2 matrix"});
  check_refused<std::length_error>(
      [&] {
        plbm::get(backend{}, values.view(), {{0, 0, 0}, {1 << 30, 1 << 30, 1 << 30}});
      },
      {"bytes"});
  CHECK(values.sum() == 0);
}

}  // namespace
}  // namespace test
