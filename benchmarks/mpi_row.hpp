#pragma once

#include "row.hpp"

#include <omp.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <stdexcept>
#include <string>

namespace bench {

/// Runs `weak_scaling` on two ranks, which share the threads.
inline measurement time_two_ranks(const std::string& precision) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread is at work
  setenv("WEAK_SCALING", POLYLBM_WEAK_SCALING, 1);  // so that the shell does not read the path
  const std::string command = "OMP_NUM_THREADS=" + std::to_string(std::max(1, omp_get_max_threads() / 2)) +
                              " " POLYLBM_MPIRUN " -n 2 \"$WEAK_SCALING\" " + precision;
  // NOLINTNEXTLINE(cert-env33-c): the command holds no input
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> output(popen(command.c_str(), "r"), pclose);
  const auto found = output ? nlohmann::json::parse(output.get(), nullptr, false) : nlohmann::json{};
  if (!found.is_object()) throw std::runtime_error("no result from: " + command);
  return {.backend = found["backend"],
          .cells = found["cells"],
          .turns = {found["seconds"].get<double>()},
          .bytes_moved = found["bytes_moved"],
          .memory_rate = found["memory_rate"],
          .bytes_held = found["bytes_held"],
          .efficiency = found["seconds_apart"].get<double>() / found["seconds"].get<double>()};
}

}  // namespace bench
