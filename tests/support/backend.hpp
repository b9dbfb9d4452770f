#pragma once

#include <support/numbers.hpp>

#include <polylbm/polylbm.hpp>

#include <span>
#include <vector>

namespace test {

#ifdef __CUDACC__
using backend = plbm::gpu;
#else
using backend = plbm::cpu;
#endif

/// Stands for an array that the caller owns, on the backend under test.
template <class T>
class caller_array {
 public:
  explicit caller_array(const std::vector<T>& values) : memory_(backend{}, std::span(values)) {}
  explicit caller_array(std::size_t size, T value = {}) : caller_array(std::vector<T>(size, value)) {}

  [[nodiscard]] T* data() const { return memory_.data(); }
  [[nodiscard]] std::span<T> span() const { return {memory_.data(), memory_.size()}; }
  [[nodiscard]] std::vector<T> on_host() const {
    std::vector<T> values(memory_.size());
    memory_.download(values);
    return values;
  }

 private:
  plbm::detail::buffer<T, backend> memory_;
};

/// A caller's array with its view.
template <class Real, int Components>
struct owned {
  owned(const plbm::box& cells, plbm::layout order, plbm::ghost_layers ghosts = {})
      : memory(plbm::detail::grown(cells, ghosts.width).volume() * Components),
        view(memory.data(), cells, order, ghosts) {}

  caller_array<Real> memory;
  plbm::field_view<Real, Components> view;
};

/// A caller's array that holds a periodic field over `all`, as far as its cells and ghosts reach.
template <class Real, int Components>
owned<Real, Components> holding(const array& values, const plbm::box& all, const plbm::box& cells,
                                plbm::ghost_layers ghosts) {
  owned<Real, Components> made(cells, plbm::layout::flat, ghosts);
  std::vector<Real> stored;
  plbm::detail::in_flat_order(made.view.stored(), [&](plbm::cell at) {
    for (int k = 0; k < Components; ++k)
      stored.push_back(static_cast<Real>(
          values[Components * plbm::detail::flat_index(all, plbm::detail::wrapped(all, at)) + k]));
  });
  plbm::detail::copy(backend{}, made.memory.data(), stored.data(), stored.size() * sizeof(Real));
  return made;
}

}  // namespace test
