// The permeability of a sample, from a raw file with one byte a voxel: 0 is pore, all else is solid, and x runs
// fastest, as scanners write it. A periodic sample is driven by a body force. Any other needs
// --between-pressures, which seals its sides. Without a file it writes a square duct to duct.raw, reads that,
// and checks the result against its closed form.
//
//   permeability rock.raw --size 200 200 200 --axis z --stencil d3q27 --precision float --collision trt

#include "backend.hpp"

#include <CLI/CLI.hpp>
#include <polylbm/dispatch.hpp>
#include <polylbm/polylbm.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <fstream>
#include <limits>
#include <numbers>
#include <queue>
#include <stdexcept>
#include <string>
#include <vector>

namespace plbm = polylbm;

// Each combination is compiled.
constexpr auto stencils = plbm::policies<plbm::d3q19, plbm::d3q27>;
constexpr auto collisions = plbm::policies<plbm::trt, plbm::bgk>;

constexpr int duct_width = 20;

struct options {
  std::string file;
  std::vector<int> size{duct_width + 1, duct_width + 1, 4};  // nvcc rejects CLI11's parser for std::array
  char axis = 'z';
  bool between_pressures = false;
  std::string stencil = "d3q19";
  std::string precision = "double";
  std::string collision = "trt";
  double tolerance = 1e-6;
  int max_steps = 100'000;
};

std::vector<std::uint8_t> read_voxels(const options& given) {
  const auto fail = [&](const std::string& why) { throw std::runtime_error(given.file + ": " + why); };
  const std::size_t nx = given.size[0], ny = given.size[1], nz = given.size[2];
  const std::size_t bytes = std::filesystem::file_size(given.file);
  if (bytes != nx * ny * nz)
    fail("has " + std::to_string(bytes) + " bytes, but --size asks for " + std::to_string(nx * ny * nz));
  std::vector<std::uint8_t> solid(bytes);
  if (!std::ifstream(given.file, std::ios::binary)
           .read(reinterpret_cast<char*>(solid.data()), std::ssize(solid)))
    fail("cannot be read");
  if (!given.between_pressures && std::ranges::count(solid, 0) == std::ssize(solid))
    fail("has no solid, so the flow would speed up for ever");
  return solid;
}

/// Whether pores that share faces lead from end to end, or from a voxel to its periodic image further along the
/// flow.
bool has_open_path(const options& given, const std::vector<std::uint8_t>& solid) {
  constexpr int unseen = std::numeric_limits<int>::min();
  const std::array<std::ptrdiff_t, 3> strides{1, given.size[0], std::ptrdiff_t{given.size[0]} * given.size[1]};
  std::vector<int> travelled(solid.size(), unseen);  // along the flow, from the first voxel of the same pore
  std::queue<std::ptrdiff_t> front;
  const int along = given.axis - 'x';
  for (std::ptrdiff_t first = 0; first < std::ssize(solid); ++first) {
    if (solid[first] != 0 || travelled[first] != unseen) continue;
    if (given.between_pressures && first / strides[along] % given.size[along] != 0) continue;
    travelled[first] = 0;
    for (front.push(first); !front.empty(); front.pop()) {
      for (int face = 0; face < 6; ++face) {
        const int axis = face / 2, sign = face % 2 * 2 - 1, side = given.size[axis];
        const std::ptrdiff_t here = front.front(), coordinate = here / strides[axis] % side;
        const std::ptrdiff_t next = here + ((coordinate + sign + side) % side - coordinate) * strides[axis];
        const int distance = travelled[here] + (axis == along ? sign : 0);
        if (given.between_pressures && distance == given.size[along]) return true;
        if (given.between_pressures && (coordinate + sign < 0 || coordinate + sign == side)) continue;
        if (solid[next] != 0 || travelled[next] == distance) continue;
        if (travelled[next] != unseen) return true;
        travelled[next] = distance;
        front.push(next);
      }
    }
  }
  return false;
}

/// Darcy's k = ν ⟨ρu⟩ / F in voxels², with the mean taken over pores and solid alike, and with F the body force
/// or the pressure's gradient.
template <class Stencil, class Precision, class Collision>
double permeability(const options& given, const std::vector<std::uint8_t>& solid) {
  constexpr double viscosity = 1.0 / 6;
  constexpr double force = 1e-6;  // small, for Stokes flow
  const Eigen::Vector3d along = Eigen::Vector3d::Unit(given.axis - 'x');
  const plbm::extents size{given.size[0], given.size[1], given.size[2]};
  const int rim = given.between_pressures ? 1 : 0;  // of walls and openings
  plbm::fluid<Stencil, Precision, Collision, example_backend> fluid(
      {.cells = {size.x + 2 * rim, size.y + 2 * rim, size.z + 2 * rim},
       .viscosity = viscosity,
       .body_force = Eigen::Vector3d((1 - rim) * force * along)});
  fluid.add_wall(plbm::voxel_mask{solid, plbm::array_order::x_fastest, size, {rim, rim, rim}});
  if (given.between_pressures) {
    const double length = given.size[given.axis - 'x'];
    fluid.add_wall(plbm::complement{plbm::cuboid{{1, 1, 1}, {size.x + 1, size.y + 1, size.z + 1}}});
    fluid.add_opening(plbm::plane{along, along}, plbm::fixed_pressure{1 + 3 * force * length});
    fluid.add_opening(plbm::plane{(length + 1) * along, -along}, plbm::fixed_pressure{1});
  }

  const auto volume = static_cast<double>(solid.size());
  const auto darcy = [&] { return viscosity * fluid.sum(plbm::momentum_density).dot(along) / force / volume; };
  const auto outcome = plbm::simulate(
      fluid, {.last_step = given.max_steps, .until = plbm::steady_state{darcy, given.tolerance}});
  if (outcome != plbm::outcome::steady)
    throw std::runtime_error("not steady yet; raise --max-steps or --tolerance");
  std::printf("porosity %.4f, steady after %d steps\n",
              static_cast<double>(std::ranges::count(solid, 0)) / volume, static_cast<int>(fluid.steps()));
  return darcy();
}

/// Writes a square duct along z, and returns its permeability from Boussinesq's series.
double write_duct(const options& given) {
  const int nx = given.size[0], ny = given.size[1], nz = given.size[2];
  std::ofstream file(given.file, std::ios::binary);
  for (int i = 0; i < nx * ny * nz; ++i) file.put(i % nx == 0 || i / nx % ny == 0 ? 1 : 0);
  if (!file.flush()) throw std::runtime_error(given.file + ": cannot be written");

  double series = 0;
  for (int n = 1; n < 100; n += 2)
    series += std::tanh(n * std::numbers::pi / 2) / std::pow(n * std::numbers::pi, 5);
  return std::pow(duct_width, 4) / (12 * nx * ny) * (1 - 192 * series);
}

int main(int argc, char** argv) try {
  options given;
  CLI::App app("The permeability of a porous sample. Without a file, checks a square duct.");
  app.option_defaults()->always_capture_default();
  auto* file =
      app.add_option("file", given.file, "One byte a voxel, x fastest; 0 is pore")->check(CLI::ExistingFile);
  auto* size =
      app.add_option("--size", given.size, "Voxels in x, y and z")->expected(3)->check(CLI::Range(1, 1 << 20));
  file->needs(size->needs(file));
  app.add_option("--axis", given.axis, "Direction of the flow")
      ->check(CLI::IsMember({"x", "y", "z"}))
      ->needs(file);
  app.add_flag("--between-pressures", given.between_pressures, "For a sample that is not periodic");
  app.add_option("--stencil", given.stencil)->check(CLI::IsMember(plbm::names_of(stencils)));
  app.add_option("--precision", given.precision)->check(CLI::IsMember(plbm::names_of(plbm::precisions)));
  app.add_option("--collision", given.collision, "With bgk, the result depends on the viscosity")
      ->check(CLI::IsMember(plbm::names_of(collisions)));
  app.add_option("--tolerance", given.tolerance, "Relative change in 100 steps that counts as steady");
  app.add_option("--max-steps", given.max_steps, "When to give up")->check(CLI::PositiveNumber);
  CLI11_PARSE(app, argc, argv);

  const bool self_check = given.file.empty();
  if (self_check) given.file = "duct.raw";
  const double exact = self_check ? write_duct(given) : 0;
  const auto solid = read_voxels(given);
  if (!has_open_path(given, solid))
    throw std::runtime_error(given.file + ": no open path of pores (bytes 0) leads through it along " +
                             given.axis);

  const double measured =
      plbm::dispatch([&]<class S, class P, class C>() { return permeability<S, P, C>(given, solid); },
                     plbm::choice(stencils, given.stencil), plbm::choice(plbm::precisions, given.precision),
                     plbm::choice(collisions, given.collision));
  std::printf("permeability along %c: %.6g voxels^2\n", given.axis, measured);
  if (!self_check) return 0;

  const double error = measured / exact - 1;
  std::printf("exact for the square duct: %.6g, error %+.2f %%\n", exact, 100 * error);
  return std::abs(error) < 0.01 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
