#pragma once

#include "machine.hpp"
#include "row.hpp"
#include "solvers.hpp"

#include <polylbm/polylbm.hpp>

#include <fcntl.h>
#include <omp.h>
#include <unistd.h>
#include <nlohmann/json.hpp>

#include <array>

#include <cstdio>
#include <cstdlib>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace bench {

/// `peer.py`, at the other end of two pipes.
class peer {
 public:
  peer(const std::string& python, const std::string& arguments) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::runtime_error("cannot open a pipe to the peer");
    questions_.reset(fdopen(ends[1], "w"));
    fcntl(ends[0], F_SETFD, 0);
    // NOLINTBEGIN(concurrency-mt-unsafe, cert-env33-c): no other thread is at work, and the shell reads no path
    setenv("PEER_PYTHON", python.c_str(), 1);
    setenv("PEER_SCRIPT", POLYLBM_PEER_SCRIPT, 1);
    const std::string command =
        plbm::detail::text(R"("$PEER_PYTHON" "$PEER_SCRIPT" )", arguments, " </dev/fd/", ends[0]);
    answers_.reset(popen(command.c_str(), "r"));
    // NOLINTEND(concurrency-mt-unsafe, cert-env33-c)
    close(ends[0]);
  }

  nlohmann::json answer() {
    std::string line;
    for (int next = std::fgetc(answers_.get()); next != '\n'; next = std::fgetc(answers_.get())) {
      if (next == EOF) throw std::runtime_error("lbmpy ended without an answer");
      line += static_cast<char>(next);
    }
    return nlohmann::json::parse(line);
  }

  double seconds_for(const char* work) {
    std::fprintf(questions_.get(), "%s %d\n", work, repeats);
    std::fflush(questions_.get());
    return answer();
  }

 private:
  using stream = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

  stream answers_{nullptr, pclose};
  stream questions_{nullptr, std::fclose};  // closed first, which ends the script
};

inline void require_same_flow(const plbm::any_fluid& fluid, const std::vector<double>& diagonal,
                              double tolerance) {
  double worst = 0;
  for (int k = 0; k < side(); ++k) {
    const Eigen::Vector3d theirs(diagonal.at(3 * k), diagonal.at(3 * k + 1), diagonal.at(3 * k + 2));
    const double distance = (fluid.get(plbm::velocity, plbm::cell{k, k, k}) - theirs).norm() / wave_speed;
    if (!(distance < tolerance))
      plbm::detail::fail("lbmpy's flow differs from this one by ", distance, " of its speed");
    worst = std::max(worst, distance);
  }
  std::fprintf(stderr, "lbmpy's flow is this one, to %.1e of its speed\n", worst);
}

/// `trt`, lbmpy's kernel and lbmpy's step, in turns.
inline std::vector<measurement> time_with_peer(const model& kind, const std::string& python) {
  constexpr int steps = 10;
  plbm::any_fluid fluid = stirred(kind);
  peer other(python, plbm::detail::text(backend::name, ' ', kind.precision, ' ', side(), ' ',
                                        omp_get_max_threads(), ' ', fluid.viscosity(), ' ',
                                        fluid.body_force().x(), ' ', steps, ' ', plbm::detail::pack_bytes));
  fluid.step(steps);
  for (const std::vector<double> diagonal : other.answer())
    require_same_flow(fluid, diagonal, kind.precision == "float" ? 1e-5 : 1e-12);
  std::vector<measurement> found = measure_in_turns(
      fluid, kind.cell_bytes(), 2,
      {[&] { return seconds_for(backend{}, [&] { fluid.step(); }); },
       [&] { return other.seconds_for("kernel"); }, [&] { return other.seconds_for("step"); }});
  found[1].bytes_held = found[2].bytes_held = std::pow(side() + 2, 3) * static_cast<double>(kind.cell_bytes());
  return found;
}

inline std::vector<row> peer_rows(const model& kind, const std::string& python) {
  const auto nth = [kind, python, found = std::make_shared<std::vector<measurement>>()](int index) {
    return [=] {
      if (found->empty()) *found = time_with_peer(kind, python);
      return found->at(index);
    };
  };
  return {{"trt", nth(0)}, {"lbmpy_kernel", nth(1)}, {"lbmpy_step", nth(2)}};
}

}  // namespace bench
