#include <support/backend.hpp>
#include <support/each_variant.hpp>
#include <support/reference_case.hpp>

#include <polylbm/polylbm.hpp>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <stdexcept>
#include <vector>

namespace test {
namespace {

using plbm::detail::in_flat_order;
using plbm::detail::wrapped;

/// Those that cross only axes with ghosts.
std::vector<plbm::cell> sides_of(plbm::ghost_layers ghosts = 1) {
  std::vector<plbm::cell> sides;
  const auto reach = [&](int a) { return std::min(ghosts.width[a], 1); };
  in_flat_order(plbm::detail::grown(plbm::detail::only({}), {reach(0), reach(1), reach(2)}),
                [&](plbm::cell side) {
                  if (side != plbm::cell{}) sides.push_back(side);
                });
  return sides;
}

/// A periodic box that a host code has cut in two along some axes, with an array for each part.
template <class T, int Components>
struct split_field {
  split_field(const plbm::box& whole, plbm::cell cut, plbm::ghost_layers layers, const array& values)
      : all(whole), ghosts(layers) {
    in_flat_order(plbm::box(plbm::extents{2, 2, 2}), [&](plbm::cell half) {
      plbm::box cells = all;
      for (int a = 0; a < 3; ++a) (half[a] == 0 ? cells.upper : cells.lower)[a] = cut[a];
      if (cells.empty()) return;
      parts.emplace_back(cells, parts.size() % 2 == 0 ? plbm::layout::flat : plbm::layout::planes, ghosts);
      plbm::set(backend{}, parts.back().view, cells, within(values, cells));
    });
  }

  /// The periodic continuation of a flat array.
  [[nodiscard]] array within(const array& values, const plbm::box& region) const {
    return sampled(region, [&](const Eigen::Vector3d& position) {
      const Eigen::Vector3i at = position.array().floor().cast<int>();
      return array(values.segment(
          Components * plbm::detail::flat_index(all, wrapped(all, {at.x(), at.y(), at.z()})), Components));
    });
  }

  /// Calls `send(from, to, side)` for each part and each of its neighbours.
  template <class Send>
  void exchange(const Send& send) const {
    for (const auto& from : parts) {
      for (const plbm::cell side : sides_of(ghosts)) {
        plbm::cell beyond = from.view.cells().lower + side;
        for (int a = 0; a < 3; ++a) beyond[a] = side[a] > 0 ? from.view.cells().upper[a] : beyond[a];
        for (const auto& to : parts) {
          if (to.view.cells().contains(wrapped(all, beyond))) send(from.view, to.view, side);
        }
      }
    }
  }

  void fill_ghosts(int thickness = 1) const {
    exchange([&](const auto& from, const auto& to, plbm::cell side) {
      const caller_array<std::byte> buffer(plbm::kernel::packed_size(from, side, thickness));
      CHECK(plbm::kernel::pack(backend{}, from, side, buffer.span(), thickness) == buffer.span().size());
      CHECK(plbm::kernel::unpack(backend{}, to, -side, buffer.span(), thickness) == buffer.span().size());
    });
  }

  [[nodiscard]] array gathered() const {
    Eigen::MatrixXd values(Components, all.volume());
    for (const auto& part : parts) {
      const plbm::box& cells = part.view.cells();
      const Eigen::MatrixXd own = by_cell(plbm::get(backend{}, part.view, cells), Components);
      in_flat_order(cells, [&](plbm::cell at) {
        values.col(plbm::detail::flat_index(all, at)) = own.col(plbm::detail::flat_index(cells, at));
      });
    }
    return values.reshaped();
  }

  plbm::box all;
  plbm::ghost_layers ghosts;
  std::vector<owned<T, Components>> parts;
};

TEMPLATE_TEST_CASE("halos/an exchange equals a direct periodic copy", "", float, double) {
  const plbm::box all{{-3, 10, 0}, {4, 15, 4}};
  const array values = random_array(3 * all.volume(), 0, 1, 1).cast<float>().cast<double>();
  for (const plbm::cell cut : {all.lower, plbm::cell{0, 12, 2}}) {
    for (const plbm::ghost_layers ghosts : {plbm::ghost_layers(1), {2}, {0, 2, 0}}) {
      const split_field<TestType, 3> field(all, cut, ghosts, values);
      field.fill_ghosts(ghosts.width.y);
      for (const auto& part : field.parts)
        CHECK(distance(plbm::get(backend{}, part.view, part.view.stored()),
                       field.within(values, part.view.stored())) == 0);
    }
  }
}

TEST_CASE("halos/a buffer has the component fastest, then x, y and z, for any type") {
  const plbm::box cells(plbm::extents{2, 2, 3});
  const array labels = sampled(cells, [](const Eigen::Vector3d& at) {
    const double label = Eigen::Vector3d(1, 10, 100).dot(at) - 55.5;
    return Eigen::Vector2d(label, 1000 + label);
  });
  const auto field = holding<std::uint16_t, 2>(labels, cells, cells, 2);
  const auto packed = [&](plbm::cell side, int thickness) {
    const plbm::field_view<const std::uint16_t, 2> view = field.view;
    const caller_array<std::uint16_t> buffer(plbm::kernel::packed_size(view, side, thickness) / 2 + 1, 7);
    plbm::kernel::pack(backend{}, view, side, buffer.span(), thickness);
    return buffer.on_host();
  };
  using words = std::vector<std::uint16_t>;
  CHECK(packed({0, 0, 1}, 1) == words{200, 1200, 201, 1201, 210, 1210, 211, 1211, 7});
  CHECK(packed({1, -1, 0}, 1) == words{1, 1001, 101, 1101, 201, 1201, 7});
  CHECK(packed({-1, 1, 1}, 2) ==
        words{100, 1100, 101, 1101, 110, 1110, 111, 1111, 200, 1200, 201, 1201, 210, 1210, 211, 1211, 7});
}

template <class Real>
void check_split_particles(const variant& kind, plbm::interpolation weights) {
  const plbm::box all(kind.cells(7, 5, 4));
  const plbm::cell cut{3, 2, all.upper.z / 2};
  const plbm::ghost_layers ghosts(1, 1, kind.dimensions - 2);
  const Eigen::Vector3d sides(7, 5, all.upper.z);
  Eigen::Matrix3Xd positions = sides.asDiagonal() * by_cell(random_array(3 * 300, 0.5, 0.5, 1), 3);
  positions.leftCols<2>() << 0, cut.x, 0, cut.y, 0, cut.z;  // on corners of the split
  const Eigen::Matrix3Xd forces = by_cell(kind.random_vectors(300, 0.1, 2), 3);
  const auto fluid = random_fluid(kind, awkward_setup(kind, all.size()));
  const Eigen::Matrix3Xd expected = fluid->velocity_at(positions, {weights});
  const split_field<Real, 3> velocity(all, cut, ghosts, fluid->get(plbm::velocity));
  const split_field<Real, 3> force(all, cut, ghosts, array::Zero(3 * all.volume()));
  velocity.fill_ghosts();

  for (std::size_t part = 0; part < force.parts.size(); ++part) {
    std::vector<int> own;
    for (int k = 0; k < positions.cols(); ++k) {
      const Eigen::Vector3i at = positions.col(k).cast<int>();
      if (force.parts[part].view.cells().contains({at.x(), at.y(), at.z()})) own.push_back(k);
    }
    const auto of_part = [&](const Eigen::Matrix3Xd& values) {
      const array chosen = values(Eigen::all, own).reshaped();
      return caller_array<double>(std::vector<double>(chosen.begin(), chosen.end()));
    };
    const auto places = of_part(positions);
    const auto values = of_part(forces);
    plbm::kernel::spread(backend{}, force.parts[part].view, places.span(), values.span(), weights);
    plbm::kernel::interpolate(backend{}, velocity.parts[part].view, places.span(), values.span(), weights);
    const std::vector<double> found = values.on_host();
    CHECK(distance(array::Map(found.data(), std::ssize(found)), expected(Eigen::all, own).reshaped()) <=
          rounding<Real>);
  }
  force.exchange([](const auto& from, const auto& to, plbm::cell side) {
    const caller_array<std::byte> buffer(plbm::kernel::packed_size(from, side));
    plbm::kernel::pack_ghosts(backend{}, from, side, buffer.span());
    plbm::kernel::unpack_add(backend{}, to, -side, buffer.span());
  });
  fluid->spread(positions, forces, {weights});
  CHECK(distance(force.gathered(), fluid->get(plbm::queued_force)) <= rounding<Real>);
}

TEST_CASE("halos/particles on the parts of a box feel and push as in the whole fluid") {
  for_each_lattice([](const variant& kind) {
    for (const auto weights : {plbm::interpolation::trilinear, plbm::interpolation::three_point})
      kind.single() ? check_split_particles<float>(kind, weights)
                    : check_split_particles<double>(kind, weights);
  });
}

/// Sends only the populations that cross. The rows that a part shows across the plane come from a gathered
/// copy.
template <class Stencil, class Real>
void check_split_shear(const variant& kind) {
  constexpr int q = plbm::directions<Stencil>;
  using whole = plbm::kernel::whole_populations<Stencil, Real>;
  const plbm::box all(kind.cells(5, 4, 3));
  const plbm::ghost_layers ghosts(1, 1, kind.dimensions - 2);
  for (const plbm::shear_axes axes : all_shear_axes(kind)) {
    const auto fluid = random_fluid(kind, {.cells = all.size(), .viscosity = 0.1});
    fluid->set_shear(axes, plbm::steady_shear{0.07, -6.3});
    const plbm::cell cut{2, 3, all.upper.z / 2};
    split_field<Real, q> f(all, cut, ghosts, fluid->get(plbm::populations));
    split_field<Real, q> spare(all, cut, ghosts, fluid->get(plbm::populations));
    for (int step = 0; step < 2; ++step) {
      fluid->step(1);
      for (const auto& part : f.parts) {
        plbm::kernel::collide(plbm::kernel::lattice<whole>{{part.view}, 0.1},
                              plbm::kernel::shear_kick{axes, 0.07, all})(backend{});
      }
      f.exchange([](const auto& from, const auto& to, plbm::cell side) {
        const caller_array<std::byte> buffer(plbm::kernel::packed_size(whole{from}, side));
        plbm::kernel::pack(backend{}, whole{from}, side, buffer.span());
        plbm::kernel::unpack(backend{}, whole{to}, -side, buffer.span());
      });
      const auto rows = holding<Real, q>(f.gathered(), all, all, 0);
      for (std::size_t part = 0; part < f.parts.size(); ++part) {
        plbm::kernel::fill_sheared_ghosts(backend{}, whole{f.parts[part].view},
                                          {.axes = axes, .offset = fluid->shear().offset, .domain = all},
                                          whole{rows.view});
        plbm::kernel::stream(whole{f.parts[part].view}, {spare.parts[part].view})(backend{});
      }
      std::swap(f, spare);
    }
    CHECK(distance(f.gathered(), fluid->get(plbm::populations)) <= rounding<Real>);
  }
}

TEST_CASE("halos/the parts of a sheared box step as the whole fluid does") {
  for_each_variant({"d3q19", "float", "trt"}, check_split_shear<plbm::d3q19, float>);
  for_each_variant({"d2q9", "double", "trt"}, check_split_shear<plbm::d2q9, double>);
}

TEST_CASE("halos/only the populations that cross are sent") {
  const owned<float, 27> f(plbm::box(plbm::extents{1, 1, 1}), plbm::layout::flat, 1);
  const plbm::kernel::population_deviations<plbm::d3q27, float> deviations{f.view};
  plbm::set(backend{}, f.view, f.view.cells(), array::LinSpaced(27, 0, 26).eval());
  for (const plbm::cell side : sides_of()) {
    std::vector<float> crossing;
    for (int i = 0; i < 27; ++i) {
      const plbm::cell c = plbm::d3q27::velocities.at(i);
      if (c.x * side.x + c.y * side.y + c.z * side.z == plbm::detail::axes_crossed(side))
        crossing.push_back(static_cast<float>(i));
    }
    const caller_array<float> buffer(plbm::kernel::packed_size(deviations, side) / sizeof(float));
    plbm::kernel::pack(backend{}, deviations, side, buffer.span());
    CHECK(buffer.on_host() == crossing);
  }
}

TEMPLATE_TEST_CASE("reference/lb_lees_edwards: the velocities across the plane", "", float, double) {
  const reference_case file("lb_lees_edwards");
  const plbm::box all(file.cells());
  const int steps = *file.steps_of("velocity_above_").rbegin();
  const std::string k = std::to_string(steps);
  const double speed = file.number("shear_velocity");
  const double offset = file.number("initial_offset") + speed * steps;
  // Whole, and as a part along the third axis, whose own ghosts then serve.
  for (const int depth : {all.upper.z, 1}) {
    const auto u = holding<TestType, 3>(file.expected("velocity_" + k), all,
                                        {all.lower, plbm::detail::replaced(all.upper, 2, depth)}, 2);
    plbm::kernel::fill_sheared_ghosts(backend{}, u.view,
                                      {.offset = offset, .added_velocity = speed, .domain = all});
    for (const int y : {-1, all.upper.y}) {
      const plbm::box row = plbm::detail::sheet_of(all, 1, y);
      const plbm::box with_corners = plbm::detail::sheet_of(u.view.stored(), 1, y);
      const auto image = holding<double, 3>(file.expected((y < 0 ? "velocity_below_" : "velocity_above_") + k),
                                            row, with_corners, 0);
      CHECK(distance(plbm::get(backend{}, u.view, with_corners),
                     plbm::get(backend{}, image.view, with_corners)) <= rounding<TestType>);
    }
  }
}

TEST_CASE("halos/bad input is refused, and changes nothing") {
  const plbm::box cells(plbm::extents{4, 3, 1});
  const owned<float, 3> field(cells, plbm::layout::flat, {1, 2, 0});
  const caller_array<float> memory(100, 1);
  const auto unpack = [&](plbm::cell side, std::size_t bytes = 400, int thickness = 1) {
    return [&, side, bytes, thickness] {
      plbm::kernel::unpack(backend{}, field.view, side, {memory.data(), bytes}, thickness);
    };
  };
  check_refused(unpack({1, 0, 0}, 35), {"buffer has 35 bytes", "needs 36"});
  check_refused(unpack({0, 0, 1}), {"0 ghost layers", "along z"});
  check_refused(unpack({1, 1, 0}, 400, 2), {"1 ghost layers", "along x", "at least 2"});
  check_refused(unpack({1, 0, 0}, 400, 0), {"thickness is 0"});
  check_refused(unpack({0, 0, 0}), {"(0, 0, 0)", "26 neighbours"});
  check_refused(unpack({2, 0, 0}), {"(2, 0, 0)", "26 neighbours"});
  check_refused(
      [&] {
        plbm::kernel::unpack(backend{}, field.view, {1, 0, 0}, std::as_bytes(memory.span()).subspan(1));
      },
      {"misaligned"});
  check_refused([&] { plbm::kernel::pack(backend{}, field.view, {1, 0, 0}, {nullptr, 400}); }, {"the buffer"});
  check_refused(
      [&] {
        static_cast<void>(plbm::kernel::packed_size(plbm::field_view<float>{}, {1, 0, 0}));
      },
      {"view is empty"});

  const auto shear = [&](const plbm::kernel::sheared_image& image) {
    return [&field, image] { plbm::kernel::fill_sheared_ghosts(backend{}, field.view, image); };
  };
  check_refused(shear({.axes = {.normal = plbm::axis::z}}), {"no ghost layers along z"});
  check_refused(shear({.offset = std::numeric_limits<double>::infinity()}), {"offset is inf"});
  check_refused(shear({.added_velocity = 1, .domain = plbm::box(plbm::extents{5, 3, 1})}),
                {"gather those rows"});
  check_refused(shear({.added_velocity = 1, .domain = plbm::box(plbm::extents{4, 4, 1})}),
                {"gather those rows"});
  check_refused(shear({.domain = plbm::box(plbm::extents{3, 3, 1})}), {"must lie in the domain"});

  const auto spread = [&](double x, double value) {
    const caller_array<double> positions(std::vector<double>{1, 1, 1, x, 1, 1});
    const caller_array<double> values(std::vector<double>{1, 1, 1, 0, value, 0});
    plbm::kernel::spread(backend{}, field.view, positions.span(), values.span());
  };
  for (const double x : {-0.51, 4.51, 1e300, std::numeric_limits<double>::quiet_NaN()})
    check_refused<std::out_of_range>([&] { spread(x, 1); }, {"particle 1", "more ghost layers"});
  check_refused([&] { spread(1, 1e300); }, {"value of particle 1"});
  CHECK(plbm::get(backend{}, field.view, field.view.stored()).isZero(0));
  spread(4.5, 2);
  CHECK(distance(plbm::get(backend{}, field.view, field.view.stored()).sum(), 5) <= rounding<float>);
}

}  // namespace
}  // namespace test
