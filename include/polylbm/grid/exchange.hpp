#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/buffer.hpp>
#include <polylbm/backend/cpu.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/field/field_view.hpp>
#include <polylbm/grid/route.hpp>
#include <polylbm/grid/team.hpp>
#include <type_traits>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace polylbm::detail {

/// Planes of values that share their strides.
template <plain_data T>
struct plane_set {
  static constexpr int capacity = 27;

  vec<T*, capacity> planes{};
  cell origin{};
  strides step{};

  [[nodiscard]] POLYLBM_HOST_DEVICE T& operator()(cell at, int plane) const {
    return raw_view<T, false>{planes[plane], origin, step}(at);
  }
};

/// An exchange does not write its source.
template <plain_data T, int Components, class Value = std::remove_const_t<T>>
plane_set<Value> planes_of(const field_view<T, Components>& view) {
  plane_set<Value> all{{}, view.stored().lower, view.strides()};
  for (int k = 0; k < Components; ++k) all.planes[k] = const_cast<Value*>(plane_of(view, k));
  return all;
}

/// Copies pieces of a field to the buffer, or from it.
template <plain_data T>
struct piece_copy {
  const piece* pieces;
  int count;
  std::int64_t first;  ///< of the first piece
  plane_set<T> field;
  T* packed;
  bool packs;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t index) const {
    index += first;
    int low = 0;
    for (int high = count; high - low > 1;) {
      const int middle = (low + high) / 2;
      (pieces[middle].first <= index ? low : high) = middle;
    }
    const piece own = pieces[low];
    T& value = field(cell_in_memory(own.region, index - own.first), own.plane);
    packs ? packed[index] = value : value = packed[index];
  }
};

/// One launch for all pieces.
template <backend Backend, plain_data T>
void copy_pieces(Backend backend, std::int64_t values, const piece_copy<T>& all) {
  for_each_index(backend, values, all);
}

template <plain_data T>
void copy_pieces(cpu /*backend*/, std::int64_t /*values*/, const piece_copy<T>& all) {
  for (const piece& own : std::span(all.pieces, all.count)) {
    const extents size = own.region.size();
    const strides step = all.field.step;
    share_among_threads(size.z, std::int64_t{size.x} * size.y, [&](std::int64_t z) {
      T* const corner = &all.field(own.region.lower, own.plane) + z * step.z;
      T* packed = all.packed + own.first + z * size.x * size.y;
      for (int y = 0; y < size.y; ++y, packed += size.x) {
        T* const row = corner + y * step.y;
        if (all.packs) {
          for (int x = 0; x < size.x; ++x) packed[x] = row[x * step.x];
        } else {
          for (int x = 0; x < size.x; ++x) row[x * step.x] = packed[x];
        }
      }
    });
  }
}

/// Whether a few ranks talk to each other, or all to all in a collective call.
enum class traffic { neighbours, all_to_all };

/// Moves values along a route. A default one moves nothing.
template <plain_data T, backend Backend>
class exchange {
 public:
  exchange() = default;
  exchange(Backend backend, team ranks, traffic kind = traffic::neighbours)
      : backend_(backend), ranks_(std::move(ranks)), kind_(kind) {}

  /// Keeps the buffer if it is large enough.
  void follow(route planned) {
    const auto size = static_cast<std::size_t>(planned.size());
    if (size > packed_.size()) {
      packed_ = {backend_, size};
      relay_ = {backend_, reinterpret_cast<std::byte*>(packed_.data()), packed_.bytes(),
                ranks_.place().takes_device_memory};
    }
    source_ = {{backend_, planned.source.pieces}, std::move(planned.source)};
    target_ = {{backend_, planned.target.pieces}, std::move(planned.target)};
  }

  /// Work between `start` and `finish` overlaps the messages. It must not touch what arrives.
  void start(const plane_set<T>& from) { start(from, source_, target_); }
  void finish(const plane_set<T>& to) { finish(to, source_, target_); }

  void run(const plane_set<T>& from, const plane_set<T>& to) {
    start(from);
    finish(to);
  }

  /// The way back, from the route's target to its source.
  void reverse(const plane_set<T>& from, const plane_set<T>& to) {
    start(from, target_, source_);
    finish(to, target_, source_);
  }

  [[nodiscard]] std::size_t bytes() const {
    return packed_.bytes() + source_.table.bytes() + target_.table.bytes();
  }

 private:
  struct end {
    buffer<piece, Backend> table;
    route_end plan;
  };

  /// The host of a GPU first queues the work that overlaps, and only then waits for the packed values.
  static constexpr bool sends_late = replayable<Backend>;

  void start(const plane_set<T>& from, const end& out, const end& in) {
    if (ranks_.alone()) return;
    copy(out, from, true);
    relay_.to_host(out.plan.first * sizeof(T), out.plan.count * sizeof(T));
    if (!sends_late) send(out.plan, in.plan);
  }

  void finish(const plane_set<T>& to, const end& out, const end& in) {
    if (ranks_.alone()) return;
    if (sends_late) send(out.plan, in.plan);
    ranks_.wire().complete();
    relay_.from_host(in.plan.first * sizeof(T), in.plan.count * sizeof(T));
    copy(in, to, false);
  }

  void send(const route_end& out, const route_end& in) {
    std::byte* const memory = relay_.arrived();
    const mail batch{sizeof(T), memory + out.first * sizeof(T), out.messages, memory + in.first * sizeof(T),
                     in.messages};
    kind_ == traffic::all_to_all ? ranks_.wire().all_to_all(batch) : ranks_.wire().post(batch);
  }

  void copy(const end& side, const plane_set<T>& field, bool packs) const {
    const auto& pieces = side.plan.pieces;
    if (pieces.empty()) return;
    const std::int64_t first = pieces.front().first;
    copy_pieces(
        backend_, pieces.back().first + pieces.back().region.volume() - first,
        piece_copy<T>{side.table.data(), static_cast<int>(pieces.size()), first, field, packed_.data(), packs});
  }

  Backend backend_{};
  team ranks_;
  traffic kind_ = traffic::neighbours;
  end source_;
  end target_;
  buffer<T, Backend> packed_;
  relay<Backend> relay_;
};

}  // namespace polylbm::detail
