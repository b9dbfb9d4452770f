#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/buffer.hpp>
#include <polylbm/backend/cpu.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/grid/packing.hpp>
#include <polylbm/grid/route.hpp>
#include <polylbm/grid/team.hpp>

#include <cstddef>
#include <utility>
#include <vector>

namespace polylbm::detail {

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
  POLYLBM_OUT_OF_LINE void follow(route planned) {
    const auto size = static_cast<std::size_t>(planned.size());
    if (size > packed_.size()) {
      packed_ = {backend_, size};
      if (!ranks_.alone()) {
        relay_ = {backend_, reinterpret_cast<std::byte*>(packed_.data()), size * sizeof(T),
                  ranks_.place().takes_device_memory};
      }
    }
    source_ = {{backend_, planned.source.pieces}, std::move(planned.source)};
    target_ = {{backend_, planned.target.pieces}, std::move(planned.target)};
  }

  /// Work between `start` and `finish` overlaps the messages. It must not touch what arrives.
  template <indexed_by_cell Field>
  void start(const Field& from) {
    start(from, source_, target_);
  }

  template <indexed_by_cell Field>
  void finish(const Field& to) {
    finish(to, source_, target_);
  }

  void run(const plane_set<T>& from, const plane_set<T>& to) {
    start(from);
    finish(to);
  }

  /// The way back, from the route's target to its source.
  void reverse(const plane_set<T>& from, const plane_set<T>& to) {
    start(from, target_, source_);
    finish(to, target_, source_);
  }

 private:
  struct end {
    buffer<piece, Backend> table;
    route_end plan;
  };

  /// The host of a GPU first queues the work that overlaps, and only then waits for the packed values.
  static constexpr bool sends_late = replayable<Backend>;

  template <indexed_by_cell Field>
  POLYLBM_OUT_OF_LINE void start(const Field& from, const end& out, const end& in) {
    copy<packing::pack>(out, from);
    if (ranks_.alone()) return;
    relay_.to_host(out.plan.first * sizeof(T), out.plan.count * sizeof(T));
    if (!sends_late) send(out.plan, in.plan);
  }

  template <indexed_by_cell Field>
  POLYLBM_OUT_OF_LINE void finish(const Field& to, const end& out, const end& in) {
    if (!ranks_.alone()) {
      if (sends_late) send(out.plan, in.plan);
      ranks_.wire().complete();
      relay_.from_host(in.plan.first * sizeof(T), in.plan.count * sizeof(T));
    }
    copy<packing::unpack>(in, to);
  }

  void send(const route_end& out, const route_end& in) {
    std::byte* const memory = relay_.arrived();
    const mail batch{sizeof(T), memory + out.first * sizeof(T), out.messages, memory + in.first * sizeof(T),
                     in.messages};
    kind_ == traffic::all_to_all ? ranks_.wire().all_to_all(batch) : ranks_.wire().post(batch);
  }

  template <packing Move, indexed_by_cell Field>
  void copy(const end& side, const Field& field) const {
    const std::vector<piece>& pieces = side.plan.pieces;
    if (pieces.empty()) return;
    const listed_pieces layout{side.table.data(), static_cast<int>(pieces.size()), pieces.front().first,
                               pieces.back().first + pieces.back().region.volume()};
    move_packed<Move>(backend_, field, layout, packed_.data());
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
