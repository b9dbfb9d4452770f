// A porous medium, a sheared thermal fluid and electro-osmosis, each in float and in double, and a tour of the
// other models in float.

#include "tour.hpp"
#include "trial.hpp"

#include <algorithm>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

namespace {

bool show(const std::string& problem, const char* precision, const std::vector<bench::trial>& trials) {
  const std::string picture = problem + '_' + precision + ".png";
  const bench::solution found = std::ranges::find(trials, problem, &bench::trial::problem)->solve(picture);
  std::printf("  %-7s error %6.3f %%  %8.0f MLUPS  %s\n", precision, 100 * found.error, found.mlups,
              picture.c_str());
  std::fflush(stdout);
  return found.error < 0.01;
}

bool visit(const char* title, const char* picture, double (*study)(const std::string&), double tolerance) {
  const double error = study(picture);
  std::printf("%s\n  %-7s error %6.3f %%  %14s  %s\n", title, "float", 100 * error, "", picture);
  std::fflush(stdout);
  return error < tolerance;
}

}  // namespace

int main() try {
  const std::pair<std::string, const char*> problems[] = {
      {"sphere_array", "Stokes flow through a cubic array of spheres: the drag against the published 4.292"},
      {"sheared_thermal_box", "A thermal fluid under Lees-Edwards shear: its temperature against kT"},
      {"slit", "Electro-osmosis in a charged slit: the flow against its closed form"}};
  bool agrees = true;
  for (const auto& [problem, title] : problems) {
    std::printf("%s\n", title);
    agrees = show(problem, "float", bench::trials<bench::populations_in<float>>()) && agrees;
    agrees = show(problem, "double", bench::trials<bench::populations_in<double>>()) && agrees;
  }
  agrees &= visit("A smooth cylinder between an inflow and an outflow: the drag against the published 5.580",
                  "cylinder.png", bench::cylinder_drag_error, 0.01);
  agrees &= visit("A swimmer that moves freely: its speed against its closed form", "swimmer.png",
                  bench::swimmer_speed_error, 0.03);
  agrees &= visit("A dye that the flow carries 100 cells: its variance against pure diffusion", "dye.png",
                  bench::dye_variance_error, 0.02);
  std::printf("\nThe pictures are in %s\n", std::filesystem::current_path().c_str());
  return agrees ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
