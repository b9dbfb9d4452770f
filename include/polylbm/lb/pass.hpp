#pragma once

#include <polylbm/grid/domain.hpp>
#include <polylbm/lb/lattice.hpp>
#include <polylbm/storage/step.hpp>
#include <polylbm/storage/view.hpp>

#include <array>
#include <concepts>
#include <functional>
#include <memory>
#include <utility>

namespace polylbm::detail {

/// Work that a step does beside its sweep, which takes the box to be periodic. A pass reads what cells have
/// sent in one phase, and replaces what they receive in the next. The storage says when those phases are.
template <in_flight_view View>
class pass {
 public:
  virtual ~pass() = default;

  /// Runs before anything has changed, so it may allocate and refuse.
  virtual void prepare(const lattice_view<View>& /*lattice*/) {}

  /// Adds the cells whose links it will touch.
  virtual void claim(claimed_cells& /*cells*/) const {}

  /// Runs once the storage has learned of all claims. It may allocate too.
  virtual void locate(const View& /*populations*/) {}

  /// The links that it leaves to the coming sweep.
  [[nodiscard]] virtual wall_marks left_to_sweep() const { return {}; }

  /// Runs before the walls' loads are read, and before a setter may write to the walls' cells.
  virtual void record(const View& /*populations*/) {}

  /// Runs once the cells that other ranks wait for have been swept.
  virtual void after_rim(const View& /*swept*/) {}

  virtual void read(const lattice_view<View>& /*lattice*/) {}
  virtual void write(const lattice_view<View>& /*lattice*/) {}
};

/// Each phase runs the passes in this order. Where two replace the same population, the later one has the last
/// word: the halo brings what a wall's cells on another rank sent, and shear replaces all that crossed its
/// plane, and free bodies take over what the others have done to the cells that they cover.
enum class pass_order { halo, walls, smooth_walls, slip_walls, openings, shear, bodies };

class state_reader;
class state_writer;

/// The pass of solids that move from cell to cell.
template <in_flight_view View>
class free_bodies : public pass<View> {
 public:
  [[nodiscard]] virtual bool is_empty() const = 0;
  [[nodiscard]] virtual cover_map cover() const = 0;

  /// What they add to the body force.
  [[nodiscard]] virtual vec<double> counterforce() const = 0;

  /// Runs before the passes prepare, so that a refusal leaves the walls' links as they were.
  virtual void admit_step(const lattice_view<View>& lattice) = 0;

  /// Covers and frees cells, before the sweep.
  virtual void move_cover(const lattice_view<View>& lattice) = 0;

  /// Covers the bodies' cells that a wall held until it was removed.
  virtual void cover_anew() = 0;

  /// Claims the cells whose links it will touch in this step.
  virtual void claim_moving(const View& populations) = 0;

  // A checkpoint keeps them with their fluid.
  virtual void describe(state_writer& out) = 0;
  [[nodiscard]] virtual std::function<void()> prepare_loading(const state_reader& in) = 0;
};

/// The passes that a fluid has needed so far. One that a program never adds is not even compiled.
template <in_flight_view View>
class pass_list {
 public:
  [[nodiscard]] bool has(pass_order place) const { return passes_[static_cast<int>(place)] != nullptr; }

  /// A null pass empties its place.
  void put(pass_order place, std::shared_ptr<pass<View>> given) {
    passes_[static_cast<int>(place)] = std::move(given);
  }

  [[nodiscard]] wall_marks left_to_sweep() const {
    return has(pass_order::walls) ? passes_[static_cast<int>(pass_order::walls)]->left_to_sweep()
                                  : wall_marks{};
  }

  [[nodiscard]] claimed_cells claims() const {
    claimed_cells cells;
    for (const auto& each : passes_) {
      if (each) each->claim(cells);
    }
    return cells;
  }

  template <class... Parameters>
  void run(void (pass<View>::*phase)(const Parameters&...), const Parameters&... arguments) const {
    for (const auto& each : passes_) {
      if (each) (*each.*phase)(arguments...);
    }
  }

 private:
  std::array<std::shared_ptr<pass<View>>, static_cast<int>(pass_order::bodies) + 1> passes_;
};

/// The populations travel while the interior is swept, if the storage sweeps the rim first.
template <in_flight_view View, std::destructible Halo>
class halo_pass final : public pass<View> {
 public:
  template <backend Backend>
  halo_pass(Backend backend, const domain& parts) : part_(parts.part()), halo_(backend, parts) {}

  void claim(claimed_cells& cells) const override {
    for (int a = 0; a < 3; ++a) {
      if (part_.ghosts()[a] > 0) cells.add_faces(part_.own, a);
    }
  }

  void after_rim(const View& swept) override { halo_.send(swept); }
  void write(const lattice_view<View>& lattice) override { halo_.receive(lattice.populations); }

 private:
  box_part part_;
  Halo halo_;
};

}  // namespace polylbm::detail
