#pragma once

#include <polylbm/backend/cpu.hpp>
#include <polylbm/core/cell_line.hpp>
#include <polylbm/core/function_ref.hpp>
#include <polylbm/core/vec.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>

// On the CPU a quantity has one kernel, which reads a stretch of a line. All else is compiled once for each
// size.

namespace polylbm::detail {

inline constexpr int longest_stretch = 128;
inline constexpr int widest_double_pack = 8;

/// Room for a quantity's values at some cells, with a row for each component. The rows hold whole packs.
struct stretch {
  cell_line cells;
  double* numbers;
  std::ptrdiff_t pitch;

  template <int Size>
  [[nodiscard]] vec<double, Size> get(int k) const {
    return generate<vec<double, Size>>([&](int component) { return numbers[component * pitch + k]; });
  }

  template <int Size>
  POLYLBM_CELL_CODE void put(int k, const vec<double, Size>& value) const {
    unrolled<Size>([&](int component) { numbers[component * pitch + k] = value[component]; });
  }

  template <int Lanes, int Size>
  POLYLBM_CELL_CODE void put_pack(const cell_pack<Lanes>& some,
                                  const vec<pack<double, Lanes>, Size>& value) const {
    const cell from_first = some.first - cells.first;
    double* const first = numbers + (from_first.x + from_first.y + from_first.z);
    unrolled<Size>([&](int component) { value[component].store(first + component * pitch); });
  }
};

using stretch_reader = function_ref<void(const stretch&)>;

/// Calls `take(stretch)` with each part of a line, once it has been read.
template <int Size, std::invocable<stretch> Take>
void read_line(stretch_reader read, const cell_line& line, const Take& take) {
  constexpr int most = std::clamp((4096 / Size) & -widest_double_pack, widest_double_pack, longest_stretch);
  alignas(cache_line) double numbers[Size * most];
  for (int done = 0; done < line.length; done += most) {
    const stretch values{line.part(done, most), numbers, most};
    read(values);
    take(values);
  }
}

/// The order of the additions does not depend on the width of a pack.
POLYLBM_OUT_OF_LINE inline double sum_of_row(const double* numbers, int count) {
  double sums[widest_double_pack]{};
  int k = 0;
  for (; k + widest_double_pack <= count; k += widest_double_pack)
    unrolled<widest_double_pack>([&](int lane) { sums[lane] += numbers[k + lane]; });
  double sum = ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]));
  for (; k < count; ++k) sum += numbers[k];
  return sum;
}

template <int Size>
POLYLBM_OUT_OF_LINE vec<double, Size> sum_lines(stretch_reader read, const box& region) {
  const auto of_line = [&](const cell_line& line) {
    vec<double, Size> sum{};
    read_line<Size>(read, line, [&](const stretch& values) {
      for (int k = 0; k < Size; ++k)
        sum[k] += sum_of_row(values.numbers + k * values.pitch, values.cells.length);
    });
    return sum;
  };
  return reduce_lines<vec<double, Size>>(region, {}, of_line, plus{});
}

}  // namespace polylbm::detail
