#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/ek/species/list.hpp>
#include <polylbm/geometry/patch.hpp>
#include <polylbm/physics/ions/cut_cells.hpp>
#include <polylbm/physics/ions/rate_law.hpp>

#include <optional>
#include <utility>
#include <vector>

namespace polylbm {

struct reactant {
  species of{};
  double stoichiometry = 0;  ///< negative if it is used up
  double order = 0;
};

/// In each step and cell, R = rate·Π n^order, and then each n gains stoichiometry·R, all at once. Nothing
/// happens in a cell that is closed to one of the species.
struct reaction {
  double rate = 0;
  std::vector<reactant> reactants{};
};

namespace detail {

template <native_real Real>
struct react_stored {
  rate_law<Real> law;
  grid numbers;
  const Real* room;
  amounts<Real> values[most_reactants];

  POLYLBM_HOST_DEVICE void operator()(cell at) const {
    const int index = numbers.index(at);
    for (int k = 0; k < law.count; ++k) {
      if (values[k].closed(index)) return;
    }
    law([&](int k) { return values[k].density[index]; },
        [&](int k, Real change) { values[k].add(index, change); }, fraction_at(room, index));
  }
  POLYLBM_HOST_DEVICE void operator()(patch_cell here) const { (*this)(here.at); }
};

/// The reactions of an electrolyte. They act one after another, in the order of adding.
template <native_real Real, backend Backend>
class reactions {
 public:
  void add(const reaction& given, const species_list<Real, Backend>& known,
           std::optional<patch<Backend>> where) {
    const auto law = checked_rate_law<Real>(given.rate, given.reactants);
    for (const reactant& each : given.reactants) static_cast<void>(known[each.of]);
    records_.push_back({given, law, std::move(where)});
  }

  [[nodiscard]] bool empty() const { return records_.empty(); }
  [[nodiscard]] auto begin() const { return records_.begin(); }
  [[nodiscard]] auto end() const { return records_.end(); }

  void apply(Backend backend, const grid& numbers, const Real* room,
             const species_list<Real, Backend>& known) const {
    for (const record& each : records_) {
      react_stored<Real> body{each.law, numbers, room, {}};
      for (int k = 0; k < each.law.count; ++k) body.values[k] = known[each.given.reactants[k].of].values();
      each.where ? each.where->for_each(body) : for_each_cell(backend, numbers.cells(), body);
    }
  }

 private:
  struct record {
    reaction given;
    rate_law<Real> law;
    std::optional<patch<Backend>> where;
  };

  std::vector<record> records_;
};

}  // namespace detail
}  // namespace polylbm
