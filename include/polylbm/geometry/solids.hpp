#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/geometry/patch.hpp>
#include <polylbm/geometry/window_index.hpp>

#include <concepts>
#include <cstdint>
#include <map>
#include <set>
#include <string_view>
#include <utility>

namespace polylbm::detail {

/// A wall or a boundary: its cells and surface, a vector at each cell, and what else its solver keeps of it.
template <std::movable Role, backend Backend>
struct solid {
  patch<Backend> cells;
  patch_values<Backend> values{};
  Role role{};
};

[[noreturn]] inline void refuse_handle(std::string_view noun, std::uint64_t id) {
  fail(noun, ' ', id, " does not exist; it was removed, or never added here");
}

/// The registry of a solver's solids. Their handles rise in the order of adding, and none is used twice. Each
/// rank keeps the cells that it stores.
template <std::movable Role, backend Backend>
class solids {
 public:
  using record = solid<Role, Backend>;

  /// `noun` stands for a solid in messages.
  solids(std::string_view noun, const box& stored) : noun_(noun), index_(stored) {}

  /// Returns the handle.
  std::uint64_t add(record made) {
    records_.emplace_hint(records_.end(), last_id_ + 1, std::move(made));
    return ++last_id_;
  }

  void remove(std::uint64_t id) {
    index_.erase(id, (*this)[id].cells.where().window);
    records_.erase(id);
  }

  [[nodiscard]] record& operator[](std::uint64_t id) { return find(records_, id); }
  [[nodiscard]] const record& operator[](std::uint64_t id) const { return find(records_, id); }

  /// The handles of the solids whose windows share a cell with this one, in the order of adding. Solids enter
  /// the index when it is next asked, so a program that never asks does not pay for it.
  [[nodiscard]] std::set<std::uint64_t> overlapping(const box& window) {
    for (auto next = records_.upper_bound(last_indexed_); next != records_.end(); ++next) {
      index_.insert(next->first, next->second.cells.where().window);
      last_indexed_ = next->first;
    }
    std::set<std::uint64_t> found = index_.near(window);
    std::erase_if(found, [&](std::uint64_t id) { return !(*this)[id].cells.where().overlaps(window); });
    return found;
  }

  [[nodiscard]] bool contains(std::uint64_t id) const { return records_.contains(id); }
  [[nodiscard]] bool empty() const { return records_.empty(); }
  [[nodiscard]] auto begin() const { return records_.begin(); }
  [[nodiscard]] auto end() const { return records_.end(); }

  /// The next solid gets the handle after this one.
  [[nodiscard]] std::uint64_t last_handle() const { return last_id_; }
  void set_last_handle(std::uint64_t id) { last_id_ = id; }

 private:
  POLYLBM_OUT_OF_LINE auto& find(auto& records, std::uint64_t id) const {
    const auto found = records.find(id);
    if (found == records.end()) refuse_handle(noun_, id);
    return found->second;
  }

  std::string_view noun_;
  std::map<std::uint64_t, record> records_;
  std::uint64_t last_id_ = 0;
  window_index<> index_;
  std::uint64_t last_indexed_ = 0;
};

}  // namespace polylbm::detail
