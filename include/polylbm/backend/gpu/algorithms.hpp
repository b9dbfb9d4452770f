#pragma once

#include <polylbm/backend/buffer.hpp>
#include <polylbm/backend/gpu/reduce.hpp>

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <cub/device/device_select.cuh>

#include <concepts>
#include <cstddef>
#include <span>
#include <type_traits>
#include <vector>

namespace polylbm::detail {

struct has_value {
  template <plain_data T>
  POLYLBM_HOST_DEVICE bool operator()(const T& value) const {
    return static_cast<bool>(value);
  }
};

template <std::invocable<cell> Make>
struct value_of_thread {
  thread_layout layout;
  Make make;

  POLYLBM_HOST_DEVICE std::invoke_result_t<Make, cell> operator()(unsigned thread) const {
    const cell at = layout.cell_of(thread);
    return layout.has(at) ? make(at) : std::invoke_result_t<Make, cell>{};
  }
};

template <std::invocable<cell> Make>
struct count_values {
  Make make;

  POLYLBM_HOST_DEVICE int operator()(cell at) const { return has_value{}(make(at)) ? 1 : 0; }
};

template <std::invocable<cell> Make, plain_data T = std::invoke_result_t<Make, cell>>
std::vector<T> collect(gpu backend, const box& region, const Make& make) {
  std::vector<T> all;
  for_each_launch(region, [&](const thread_layout& layout) {
    const int count = reduce(backend, layout.region(), 0, count_values<Make>{make}, plus{});
    if (count == 0) return;
    const buffer<T, gpu> found(backend, count);
    const buffer<int, gpu> selected(backend, 1);
    const auto candidates = thrust::make_transform_iterator(thrust::counting_iterator<unsigned>(0),
                                                            value_of_thread<Make>{layout, make});
    std::size_t scratch_bytes = 0;
    const auto select = [&](void* scratch) {
      check_cuda(cub::DeviceSelect::If(scratch, scratch_bytes, candidates, found.data(), selected.data(),
                                       static_cast<int>(layout.threads()), has_value{}, backend.stream()),
                 "select cells");
    };
    cudaGetLastError();  // CUB would report an error that the caller has dealt with as its own
    select(nullptr);
    const buffer<std::byte, gpu> scratch(backend, scratch_bytes);
    select(scratch.data());
    all.resize(all.size() + count);
    found.download(std::span(all).last(count));
  });
  return all;
}

}  // namespace polylbm::detail
