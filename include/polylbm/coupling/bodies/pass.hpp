#pragma once

#include <polylbm/coupling/bodies/core_definitions.hpp>
#include <polylbm/coupling/bodies/covering.hpp>
#include <polylbm/coupling/bodies/crossing.hpp>
#include <polylbm/coupling/bodies/links.hpp>
#include <polylbm/lb/flow_definitions.hpp>

#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>

namespace polylbm::detail {

/// The part of a suspension that touches the populations. Its fluid owns it.
template <flow_core Flow>
class body_pass final : public body_core<typename Flow::backend_type>, public free_bodies<typename Flow::view> {
  using Backend = typename Flow::backend_type;
  using View = typename Flow::view;

 public:
  explicit body_pass(Flow& core)
      : body_core<Backend>({core.backend(), core.parts(), core.options(), velocity_set_of<stencil_of<View>>,
                            core.time(), core.scratch_memory(), least_momentum<typename Flow::precision_type>}),
        core_(core) {}

  /// Gives the fluid a suspension without bodies.
  static std::weak_ptr<suspension_interface> join(Flow& core, const suspension_options& given);

  void step(std::int64_t count) override;

  void leave() override {
    this->uncover_all();
    core_.set_bodies(nullptr);
  }

  [[nodiscard]] bool is_empty() const override { return this->size() == 0; }
  [[nodiscard]] cover_map cover() const override { return this->covered_cells(); }
  [[nodiscard]] vec<double> counterforce() const override { return this->balancing_force(); }

  void admit_step(const lattice_view<View>& lattice) override;
  void claim(claimed_cells& cells) const override { cells.moving += this->layout().linked_cells; }
  void move_cover(const lattice_view<View>& lattice) override;
  void cover_anew() override { this->rebuild_map(); }
  void claim_moving(const View& populations) override;
  void read(const lattice_view<View>& lattice) override;
  void write(const lattice_view<View>& lattice) override;

  void describe(state_writer& out) override { this->save(out); }
  [[nodiscard]] std::function<void()> prepare_loading(const state_reader& in) override {
    return this->prepare_to_load(in);
  }

 private:
  [[nodiscard]] body_box frame() const override;
  [[nodiscard]] wall_map walls() const override { return core_.lattice().walls; }
  [[nodiscard]] std::uint64_t wall_layout() const override { return core_.wall_layout(); }
  void uncover(const body_window& window, const box& cells, body_number number) override;
  void note_new_claims() override { core_.note_new_claims(); }

  [[nodiscard]] body_arrays arrays() const { return this->layout().arrays(frame()); }
  [[nodiscard]] int batches() const { return this->layout().count_batches(); }
  [[nodiscard]] link_walk<View> walk(const View& populations) const {
    return {arrays(), this->layout().link_list(), populations, sent_.data()};
  }
  [[nodiscard]] plane_links<View> links_across(const lattice_view<View>& lattice) const;

  Flow& core_;
  buffer<real_of<View>, Backend> sent_;
  buffer<sent_across<real_of<View>>, Backend> sent_across_;
};

template <flow_core Flow>
std::weak_ptr<suspension_interface> body_pass<Flow>::join(Flow& core, const suspension_options& given) {
  if (core.has_suspension())
    fail<std::logic_error>("this fluid has a suspension already; add all bodies to that one");
  const auto made = std::make_shared<body_pass>(core);
  made->set_options(given);
  core.set_bodies(made);
  return made;
}

template <flow_core Flow>
void body_pass<Flow>::step(std::int64_t count) {
  core_.step_with_bodies(count);
  this->throw_known_fault();
}

template <flow_core Flow>
body_box body_pass<Flow>::frame() const {
  const lattice_view<View> now = core_.lattice();
  return {core_.parts().part(), dimensions<stencil_of<View>>, core_.is_sheared(), now.shear, now.clock};
}

template <flow_core Flow>
void body_pass<Flow>::uncover(const body_window& window, const box& cells, body_number number) {
  for_each_cell(core_.backend(), cells, uncover_at_once<View>{core_.lattice(), window, number});
}

template <flow_core Flow>
auto body_pass<Flow>::links_across(const lattice_view<View>& lattice) const -> plane_links<View> {
  const domain& parts = core_.parts();
  const shear_plane plane = lattice.shear.plane;
  return {
      lattice, {parts.whole(), plane}, faces_of(parts.whole(), parts.own(), plane.normal), sent_across_.data()};
}

template <flow_core Flow>
void body_pass<Flow>::admit_step(const lattice_view<View>& lattice) {
  this->make_ready();
  sent_.make_room(core_.backend(), this->layout().links.size());
  if (is_empty() || !core_.is_sheared()) return;
  sent_across_.make_room(core_.backend(),
                         links_across(lattice).own_faces.volume() * directions<stencil_of<View>>);
}

template <flow_core Flow>
void body_pass<Flow>::move_cover(const lattice_view<View>& lattice) {
  const body_arrays all = arrays();
  const swept_cells<View> cells{lattice.populations, lattice.forces, lattice.kT, core_.options().seed};
  this->place();
  sum_batches(core_.backend(), batches(),
              free_left_cells<View>{all, all.windows + this->size(), lattice.walls, cells});
  this->bid();
  sum_batches(core_.backend(), batches(), survey_window<swept_cells<View>>{all, lattice.walls, cells});
  this->list_links();
}

template <flow_core Flow>
void body_pass<Flow>::claim_moving([[maybe_unused]] const View& populations) {
  if constexpr (keeps_moments<View>)
    for_each_batch(core_.backend(), batches(), claim_body_links<View>{walk(populations)});
}

template <flow_core Flow>
void body_pass<Flow>::read(const lattice_view<View>& lattice) {
  if (is_empty() || !core_.is_sheared()) return;
  const plane_links<View> across = links_across(lattice);
  for_each_cell(core_.backend(), across.own_faces, keep_sent_across<View>{across});
}

template <flow_core Flow>
void body_pass<Flow>::write(const lattice_view<View>& lattice) {
  if (is_empty()) return;
  const Backend backend = core_.backend();
  const body_arrays all = arrays();
  const plane_links<View> across = links_across(lattice);
  sum_batches(backend, batches(), sum_body_links<View>{walk(lattice.populations)});
  if (core_.is_sheared()) sum_batches(backend, batches(), sum_plane_links<View>{across, all});
  this->solve();
  sum_batches(backend, batches(), bounce_body_links<View>{walk(lattice.populations)});
  if (!core_.is_sheared()) return;
  for_each_cell(backend, across.own_faces, bounce_plane_links<View>{across});
  sum_batches(backend, batches(), plane_link_moment<View>{across, all});
}

template <flow_core Flow>
std::weak_ptr<suspension_interface> new_suspension(Flow& core, const suspension_options& given) {
  return body_pass<Flow>::join(core, given);
}

}  // namespace polylbm::detail
