// The kernel level, for a code that owns its arrays: a shear wave decays at the rate νk².

#include <polylbm/png.hpp>
#include <polylbm/polylbm.hpp>

#include <cmath>
#include <cstdio>
#include <exception>
#include <numbers>
#include <utility>
#include <vector>

namespace plbm = polylbm;

int main() try {
  const plbm::cpu backend;  // for arrays from cudaMalloc: plbm::gpu backend{stream};
  const plbm::box cells{{0, 0, 0}, {4, 32, 4}};
  const double wave_number = 2 * std::numbers::pi / 32;
  constexpr int steps = 200;

  using whole = plbm::kernel::whole_populations<plbm::d3q19, double>;
  std::vector<double> first(cells.volume() * 19);
  std::vector<double> second(first.size());
  plbm::kernel::lattice<whole, plbm::trt> lattice{.populations = {{first.data(), cells, plbm::layout::planes}},
                                                  .viscosity = 0.1};
  whole spare{{second.data(), cells, plbm::layout::planes}};

  plbm::kernel::equilibrate(lattice, 1.0, {0, 0, 0})(backend);
  plbm::set(backend, plbm::kernel::view(lattice, plbm::velocity), cells, [&](const Eigen::Vector3d& position) {
    return plbm::vector3{0.01 * std::sin(wave_number * position.y()), 0, 0};
  });
  const auto probe = [&] {
    return plbm::get(backend, plbm::kernel::view(lattice, plbm::velocity), plbm::cell{0, 8, 0}).x();
  };
  const double before = probe();

  for (int step = 0; step < steps; ++step) {
    plbm::kernel::collide(lattice)(backend);
    plbm::kernel::stream(lattice.populations, spare)(backend);  // without ghosts, an axis is periodic
    std::swap(lattice.populations, spare);
  }

  const plbm::output_field flow(backend, plbm::kernel::view(lattice, plbm::velocity), "velocity");
  plbm::write_vtk("host_arrays.vti", {flow});
  plbm::write_png("host_arrays.png", flow, {.component = 0});

  const double measured = std::log(before / probe()) / (steps * wave_number * wave_number);
  std::printf("viscosity from the decay: %.5f, given: %.5f\n", measured, lattice.viscosity);
  return std::abs(measured / lattice.viscosity - 1) < 0.01 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
