#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/buffer.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/field/blocks.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>

namespace polylbm::detail {

/// What is kept of the samples of each number: their mean, and the sum of their squared deviations from it.
enum class running { mean, squares };

/// Keeps the mean and the squared deviations of a rank's cells, on any backend.
class running_sums {
 public:
  virtual ~running_sums() = default;

  /// `count` includes this sample. It only queues the work.
  virtual void add(const cell_source& sample, std::uint64_t count) = 0;

  /// The values times a factor.
  [[nodiscard]] virtual cell_source source(running which, double factor) const = 0;
  [[nodiscard]] virtual cell_sink sink(running which) = 0;
};

/// An array over a box, with the components of a cell together.
struct cell_rows {
  double* values;
  box cells;
  array_order order;
  int components;

  [[nodiscard]] POLYLBM_HOST_DEVICE double* operator[](cell at) const {
    return values + index_in(order, cells, at) * components;
  }
};

/// Welford's update, which keeps its digits when the mean dwarfs the deviations.
struct add_sample {
  cell_rows sample;
  cell_rows means;
  cell_rows squares;
  double weight;

  POLYLBM_HOST_DEVICE void operator()(cell at) const {
    for (int k = 0; k < sample.components; ++k) {
      const double deviation = sample[at][k] - means[at][k];
      means[at][k] += weight * deviation;
      squares[at][k] += (1 - weight) * deviation * deviation;
    }
  }
};

struct copy_rows {
  cell_rows from;
  cell_rows to;
  double factor;

  POLYLBM_HOST_DEVICE void operator()(cell at) const {
    for (int k = 0; k < from.components; ++k) to[at][k] = factor * from[at][k];
  }
};

template <backend Backend>
class running_sums_on final : public running_sums {
 public:
  running_sums_on(Backend backend, const box& own, int components)
      : backend_(backend), own_(own), components_(components) {
    const std::int64_t size = own.volume() * components;
    for (buffer<double, Backend>& each : sums_) {
      each = {backend, static_cast<std::size_t>(size)};
      queue_fill(backend, each.data(), size, 0.0);
    }
    sample_ = {backend, static_cast<std::size_t>(std::min<std::int64_t>(size, block_bytes / sizeof(double)))};
  }

  void add(const cell_source& sample, std::uint64_t count) override {
    if (capture_id(backend_) != 0)
      fail<std::logic_error>("a time average counts its samples on the host, so a graph cannot replay one");
    for_each_block(own_, sample.cell_bytes(), array_order::x_fastest, [&](const box& block) {
      sample.fill_on_backend(block, array_order::x_fastest, sample_.data());
      for_each_cell(backend_, block,
                    add_sample{{sample_.data(), block, array_order::x_fastest, components_},
                               rows(running::mean),
                               rows(running::squares),
                               1 / static_cast<double>(count)});
    });
  }

  [[nodiscard]] cell_source source(running which, double factor) const override {
    return staged_source(
        backend_, type_of<double>, components_, [=, this](const box& block, array_order order, void* out) {
          for_each_cell(backend_, block,
                        copy_rows{rows(which), {static_cast<double*>(out), block, order, components_}, factor});
        });
  }

  [[nodiscard]] cell_sink sink(running which) override {
    return {type_of<double>, components_, [=, this](const box& block, const std::byte* host) {
              stage_from_host(
                  backend_, {host, block.volume() * components_ * sizeof(double)}, [&](const void* in) {
                    const cell_rows given{&at_address<double>(in), block, array_order::x_slowest, components_};
                    for_each_cell(backend_, block, copy_rows{given, rows(which), 1});
                  });
            }};
  }

 private:
  [[nodiscard]] cell_rows rows(running which) const {
    return {sums_[static_cast<int>(which)].data(), own_, array_order::x_fastest, components_};
  }

  Backend backend_;
  box own_;
  int components_;
  buffer<double, Backend> sums_[2];
  buffer<double, Backend> sample_;
};

/// They do not count among the solver's bytes. A core whose backend is erased makes them itself.
template <class Core>
  requires requires(const Core& core) { core.parts(); }
std::unique_ptr<running_sums> running_sums_for(const Core& core, int components) {
  if constexpr (requires { core.backend(); }) {
    return std::make_unique<running_sums_on<decltype(core.backend())>>(counted_in(core.backend(), nullptr),
                                                                       core.parts().own(), components);
  } else {
    return core.new_running_sums(components);
  }
}

}  // namespace polylbm::detail
