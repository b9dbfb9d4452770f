// `write_speed FOLDER` writes an image and a checkpoint of 256³ cells there, in turns with a plain write of as
// many bytes. All three end with fsync. It prints the medians, and the memory that the output took on the host.

#include "machine.hpp"
#include "stirred.hpp"

#include <polylbm/checkpoint.hpp>
#include <polylbm/polylbm.hpp>

#include <algorithm>
#include <chrono>
#include <concepts>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <fstream>
#include <functional>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

namespace bench {
namespace {

using std::filesystem::path;

void write_plainly(const path& file, std::size_t bytes) {
  static const std::vector<unsigned> block = [] {
    std::vector<unsigned> noise(1 << 20);
    std::ranges::generate(noise, std::mt19937{std::random_device{}()});
    return noise;
  }();
  const plbm::detail::open_file out(std::fopen(file.c_str(), "wb"));
  for (std::size_t left = bytes; left > 0;) {
    const std::size_t count =
        out ? std::fwrite(block.data(), 1, std::min(left, 4 * block.size()), out.get()) : 0;
    if (count == 0) throw std::runtime_error("cannot write " + file.string());
    left -= count;
  }
  std::fflush(out.get());
  fsync(fileno(out.get()));
}

double seconds_of(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double peak_megabytes() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != "VmHWM:";) {
  }
  double kibibytes = 0;
  status >> kibibytes;
  return kibibytes * 1024 / 1e6;
}

void compare(const std::string& name, const path& file, const std::function<void()>& write) {
  std::vector<double> own;
  std::vector<double> plain;
  std::size_t bytes = 0;
  for (int turn = 0; turn < 3; ++turn) {
    own.push_back(seconds_of(write));
    bytes = std::filesystem::file_size(file);
    std::filesystem::remove(file);
    plain.push_back(seconds_of([&] { write_plainly(file, bytes); }));
    std::filesystem::remove(file);
  }
  std::ranges::sort(own);
  std::ranges::sort(plain);
  std::printf("%-18s %6.0f MB %7.2f s, plain %6.2f s, ratio %.2f\n", name.c_str(),
              static_cast<double>(bytes) / 1e6, own[1], plain[1], own[1] / plain[1]);
}

template <std::floating_point Real>
void run(const std::string& precision, const path& folder) {
  auto fluid = stirred(plbm::fluid<plbm::d3q19, Real, plbm::trt, backend>(
      {.cells = {256, 256, 256}, .viscosity = stirred_viscosity, .body_force = stirred_force}));
  fluid.step();
  fluid.synchronize();
  std::ofstream("/proc/self/clear_refs") << 5;  // forgets the peak so far
  const double before = peak_megabytes();
  const path image = folder / "write_speed.vti";
  const path state = folder / "write_speed.h5";
  compare(precision + " image", image, [&] {
    plbm::write_vtk(image, {{fluid, plbm::density}, {fluid, plbm::velocity}});
  });
  compare(precision + " checkpoint", state, [&] { plbm::checkpoint(state, fluid).save(); });
  std::printf("the peak of memory rose by %.0f MB\n", peak_megabytes() - before);
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("usage: write_speed FOLDER");
  bench::run<float>("float", argv[1]);
  bench::run<double>("double", argv[1]);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
