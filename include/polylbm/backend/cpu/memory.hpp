#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/errors.hpp>

#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string_view>

namespace polylbm {

/// Host memory, OpenMP threads over lines of cells and SIMD along them. Results do not depend on the number of
/// threads.
struct cpu : detail::backend_base {
  static constexpr std::string_view name = "cpu";

  friend constexpr bool operator==(cpu /*left*/, cpu /*right*/) { return true; }
};

namespace detail {

inline constexpr std::size_t cache_line = 64;
inline constexpr std::size_t huge_page = std::size_t{1} << 21U;

/// The system may promise more memory than it has, and then kill the process that touches it.
POLYLBM_OUT_OF_LINE inline void require_host_memory(std::size_t bytes) {
  static const auto installed = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  if (bytes > installed) {
    fail<out_of_memory>("cannot allocate ", bytes, " bytes of host memory; the machine has ", installed);
  }
}

POLYLBM_OUT_OF_LINE inline void* allocate(cpu /*backend*/, std::size_t bytes) {
  require_host_memory(bytes);
  void* memory = nullptr;
  const bool large = bytes >= 2 * huge_page;
  if (posix_memalign(&memory, large ? huge_page : cache_line, bytes) != 0) {
    fail<out_of_memory>("cannot allocate ", bytes, " bytes of host memory; not enough of it is free");
  }
  if (large) madvise(memory, bytes, MADV_HUGEPAGE);  // a sweep follows more streams than the TLB likes
  return memory;
}

inline void deallocate(cpu /*backend*/, void* memory) noexcept { std::free(memory); }

inline void copy(cpu /*backend*/, void* to, const void* from, std::size_t bytes) {
  std::memcpy(to, from, bytes);
}

inline void send(cpu backend, void* to, const void* from, std::size_t bytes) { copy(backend, to, from, bytes); }

inline void wait(cpu /*backend*/) {}

constexpr bool reaches(cpu /*backend*/, const void* /*memory*/) { return true; }

inline void require_addressed(cpu /*backend*/, std::string_view name, const void* memory) {
  if (memory == nullptr) fail("the ", name, " is null; it must point at the caller's memory");
}

inline void take_device(cpu /*backend*/, int /*turn*/) {}

constexpr std::uintptr_t queue_id(cpu /*backend*/) { return 0; }

constexpr std::uint64_t capture_id(cpu /*backend*/) { return 0; }

constexpr int row_pitch(cpu /*backend*/, int cells) { return cells; }

constexpr int plane_skew(cpu /*backend*/) { return 6 * cache_line; }

}  // namespace detail

}  // namespace polylbm
