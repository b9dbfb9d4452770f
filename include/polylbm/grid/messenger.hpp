#pragma once

#include <polylbm/core/function_ref.hpp>
#include <polylbm/core/text.hpp>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

namespace polylbm::detail {

/// A stretch of a buffer, in elements, and the rank that it goes to or comes from.
struct message {
  int rank = 0;
  std::int64_t first = 0;
  std::int64_t count = 0;
};

/// MPI counts in `int`.
inline constexpr std::int64_t most_elements_sent = std::numeric_limits<int>::max();

/// What one rank sends and receives at once. A rank stands at most once in each list.
struct mail {
  std::size_t element_bytes;
  const std::byte* out;
  std::span<const message> sends;
  std::byte* in;
  std::span<const message> receives;
};

/// All that the library asks of MPI. `mpi.hpp` implements it.
class messenger {
 public:
  struct seat {
    int rank = 0;
    int size = 1;
    int node_rank = 0;
    bool takes_device_memory = false;  ///< in `mail`
  };

  virtual ~messenger() = default;
  [[nodiscard]] virtual seat place() const = 0;

  // These are collective.
  virtual void all_gather(const void* own, void* all, std::size_t bytes_each) = 0;
  virtual void broadcast(void* data, std::size_t bytes, int root) = 0;
  virtual void add_up(std::span<double> values) = 0;
  virtual void all_to_all(const mail& batch) = 0;

  // These are those of `team`. They stand here so that a program without MPI does not compile them.
  virtual void agree(function_ref<void()> action) = 0;
  virtual void require_same(text_parts call) = 0;

  // These involve only the ranks in the lists.
  virtual void post(const mail& batch) = 0;
  virtual void complete() = 0;
};

}  // namespace polylbm::detail
