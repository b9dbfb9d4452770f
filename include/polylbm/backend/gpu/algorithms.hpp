#pragma once

#include <polylbm/backend/algorithms.hpp>
#include <polylbm/backend/atomics.hpp>
#include <polylbm/backend/gpu/launch.hpp>
#include <polylbm/backend/gpu/memory.hpp>

#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/warp/warp_reduce.cuh>

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>

namespace polylbm::detail {

/// A block for each part.
template <selector Make>
__global__ void __launch_bounds__(block_size)
    count_kernel(box region, const __grid_constant__ Make make, selection_counts* counts) {
  using block_reduce = cub::BlockReduce<std::int64_t, block_size>;
  __shared__ block_reduce::TempStorage scratch;
  const std::int64_t end = even_cut(region.volume(), selection_parts, blockIdx.x + 1);
  std::int64_t found = 0;
  for (std::int64_t index = even_cut(region.volume(), selection_parts, blockIdx.x) + threadIdx.x; index < end;
       index += block_size)
    found += make(cell_in_memory(region, index)) ? 1 : 0;
  found = block_reduce(scratch).Sum(found);
  if (threadIdx.x != 0) return;
  counts->of_part[blockIdx.x] = found;
  atomic_add(reinterpret_cast<atomic_word&>(counts->total), found);
}

template <selector Make>
__global__ void __launch_bounds__(block_size)
    select_kernel(box region, const __grid_constant__ Make make, const selection_counts* counts,
                  selected_by<Make>* list, std::int64_t room) {
  using block_scan = cub::BlockScan<std::int64_t, block_size>;
  __shared__ block_scan::TempStorage scratch;
  std::int64_t before = 0;
  std::int64_t next = 0;
  for (unsigned part = threadIdx.x; part < blockIdx.x; part += block_size) before += counts->of_part[part];
  block_scan(scratch).ExclusiveSum(before, before, next);

  const std::int64_t end = even_cut(region.volume(), selection_parts, blockIdx.x + 1);
  for (std::int64_t first = even_cut(region.volume(), selection_parts, blockIdx.x); first < end;
       first += block_size) {
    const std::int64_t index = first + threadIdx.x;
    const auto value = index < end ? make(cell_in_memory(region, index)) : selected_by<Make>{};
    std::int64_t found = 0;
    __syncthreads();
    block_scan(scratch).ExclusiveSum(value ? 1 : 0, before, found);
    if (value && next + before < room) list[next + before] = value;
    next += found;
  }
}

template <selector Make>
void count_selected(gpu backend, const box& region, const Make& make, selection_counts* counts) {
  queue_fill(backend, &counts->total, 1, 0);
  launch(backend, count_kernel<Make>, selection_parts, region, make, counts);
}

/// Values that do not fit are left out.
template <selector Make>
void write_selected(gpu backend, const box& region, const Make& make, const selection_counts* counts,
                    std::span<selected_by<Make>> list) {
  launch(backend, select_kernel<Make>, selection_parts, region, make, counts, list.data(), std::ssize(list));
}

/// A template, so that only a program that sorts compiles CUB's kernels.
template <std::same_as<gpu> Backend>
void sort_by_key(Backend backend, const sort_job& job, buffer<std::byte, Backend>& scratch) {
  std::size_t bytes = 0;
  const auto sort = [&](void* memory) {
    check_cuda(cub::DeviceRadixSort::SortPairs(
                   memory, bytes, job.keys, job.sorted_keys, job.values, job.sorted_values, job.size, 0,
                   static_cast<int>(std::bit_width(job.key_limit)), backend.stream()),
               "sort");
  };
  cudaGetLastError();  // CUB would report an error that the caller has dealt with as its own
  sort(nullptr);
  scratch.make_room(backend, bytes);
  sort(scratch.data());
}

/// Batches mostly wait for memory, so a multiprocessor should hold many. A body that needs more registers than
/// that leaves it says so.
template <plain_data Body>
inline constexpr int resident_batches = [] {
  if constexpr (requires { Body::resident; }) return Body::resident;
  return 8;
}();

template <plain_data Body>
__global__ void __launch_bounds__(batch_size, resident_batches<Body>)
    batch_kernel(const __grid_constant__ Body body) {
  await_earlier_kernels();
  body(static_cast<int>(blockIdx.x), batch_lane{static_cast<int>(threadIdx.x), batch_size});
}

/// A term is a `vec`. Warps that have only zeros are common, and skip their sum.
template <plain_data Term>
struct batch_sum {
  static constexpr int resident = resident_batches<Term>;

  Term term;

  __device__ void operator()(int batch, batch_lane own) const {
    using sum = decltype(term(batch, own));
    using warp_reduce = cub::WarpReduce<sum>;
    constexpr int warps = batch_size / 32;
    __shared__ typename warp_reduce::TempStorage scratch[warps];
    __shared__ sum of_warp[warps];
    sum part = term(batch, own);
    bool has_any = false;
    unrolled<sum::size>([&](int k) { has_any = has_any || part[k] != 0; });
    if (__any_sync(~0U, has_any)) part = warp_reduce(scratch[own.lane / 32]).Reduce(part, plus{});
    if (own.lane % 32 == 0) of_warp[own.lane / 32] = part;
    __syncthreads();
    if (own.lane != 0) return;
    unrolled<warps - 1>([&](int warp) { part = part + of_warp[warp + 1]; });
    term.finish(batch, part);
  }
};

template <plain_data Lister>
struct batch_list {
  Lister lister;

  __device__ void operator()(int batch, batch_lane own) const {
    using amount = decltype(lister(batch, own));
    using block_scan = cub::BlockScan<amount, batch_size>;
    __shared__ typename block_scan::TempStorage scratch;
    __shared__ decltype(lister.open(batch, amount{})) room;
    amount before;
    amount total;
    block_scan(scratch).ExclusiveScan(lister(batch, own), before, amount{}, plus{}, total);
    if (own.lane == 0) room = lister.open(batch, total);
    __syncthreads();
    lister.write(batch, own, room, before);
  }
};

template <plain_data Body>
void for_each_batch(gpu backend, int count, const Body& body) {
  static_assert(batch_size == block_size);
  launch_early<batch_kernel<Body>>(backend, count, body);
}

template <std::invocable<int, batch_lane> Term>
void sum_batches(gpu backend, int count, const Term& term) {
  for_each_batch(backend, count, batch_sum<Term>{term});
}

template <std::invocable<int, batch_lane> Lister>
void list_batches(gpu backend, int count, const Lister& lister) {
  for_each_batch(backend, count, batch_list<Lister>{lister});
}

/// A block for each piece.
template <plain_data Term, plain_data T>
__global__ void __launch_bounds__(block_size)
    piece_kernel(segments list, const __grid_constant__ Term term, T* sums) {
  using block_reduce = cub::BlockReduce<T, block_size>;
  __shared__ typename block_reduce::TempStorage scratch;
  const vec<std::int64_t, 2> ends = list.piece(blockIdx.x);
  T sum{};
  for (std::int64_t index = ends[0] + threadIdx.x; index < ends[1]; index += block_size)
    sum = sum + term(index);
  sum = block_reduce(scratch).Reduce(sum, plus{});
  if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}

template <std::invocable<std::int64_t> Term, plain_data T>
void sum_pieces(gpu backend, const segments& list, const Term& term, T* sums) {
  launch(backend, piece_kernel<Term, T>, static_cast<unsigned>(list.count * list.parts()), list, term, sums);
}

}  // namespace polylbm::detail
