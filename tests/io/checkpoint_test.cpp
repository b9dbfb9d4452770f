#include <io/sample_world.hpp>
#include <io/study.hpp>
#include <support/channel.hpp>
#include <support/each_electrolyte.hpp>
#include <support/each_variant.hpp>
#include <support/warnings.hpp>

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

namespace test {
namespace {

template <class Kind>
void check_resuming(const Kind& kind) {
  const scratch_folder folder;
  for (const int before : {0, 3, 4}) {
    INFO("saved at step " << before);
    study unbroken(kind);
    study stopped(kind);
    study resumed(kind);
    unbroken.furnish().advance(before + 3);
    stopped.furnish().advance(before).kept_in(folder / "state.h5").save();
    resumed.kept_in(folder / "state.h5").load();
    const std::vector<array> expected = unbroken.observed();
    CHECK(distance(resumed.advance(3).observed(), expected) == 0);
    CHECK(distance(stopped.advance(3).observed(), expected) == 0);
    CHECK(resumed.beads == unbroken.beads);
  }
}

TEST_CASE("io/a resumed flow equals one that never stopped, bit for bit") {
  for_each_variant(check_resuming<variant>);
  for_each_thermal_variant(check_resuming<variant>);
  for_each_mixed_variant(check_resuming<variant>);
}

TEST_CASE("io/openings, smooth walls and slip resume bit for bit") {
  const warning_trap silence;
  const scratch_folder folder;
  const auto check = [&](const variant& kind) {
    for (const int before : {0, 3}) {
      const busy_channel saved(kind);
      busy_channel loaded(kind);
      loaded.fluid = kind.make({.cells = saved.fluid->cells(), .viscosity = 1});
      saved.fluid->step(before);
      plbm::checkpoint(folder / "state.h5", *saved.fluid).save();
      plbm::checkpoint(folder / "state.h5", *loaded.fluid).load();
      CHECK(distance(loaded.observed(), saved.observed()) <= rounding<double>);
      CHECK(distance(loaded.changed_and_observed(), saved.changed_and_observed()) == 0);
    }
  };
  for_each_noisy_lattice(check);
  for_each_mixed_variant(check);
}

TEST_CASE("io/a fluid keeps its own option compact when it loads") {
  const scratch_folder folder;
  for_each_variant({.storage = "moments"}, [&](const variant& kind) {
    for (const bool compact : {false, true}) {
      setup options = awkward_setup(kind, {7, 11, 9});
      options.compact = !compact;
      const auto saved = random_fluid(kind, options);
      options.compact = compact;
      const auto loaded = kind.make(options);
      saved->step(3);
      plbm::checkpoint(folder / "state.h5", *saved).save();
      plbm::checkpoint(folder / "state.h5", *loaded).load();
      CHECK(core_of(*loaded).options().compact == compact);
      saved->step(3);
      loaded->step(3);
      CHECK(distance(loaded->get(plbm::populations), saved->get(plbm::populations)) == 0);
    }
  });
}

TEST_CASE("io/resumed ions equal ones that never stopped, bit for bit") {
  for_each_electrolyte(check_resuming<ion_variant>);
}

TEST_CASE("io/loading turns a run back, and all can be read before the next step") {
  const scratch_folder folder;
  const auto check = [&](study run) {
    const plbm::checkpoint state = run.furnish().advance(3).kept_in(folder / "state.h5");
    state.save();
    const std::vector<array> saved = run.observed();
    run.advance(1).fluid->remove_wall(study::rod);
    run.fluid->add_wall(plbm::cuboid{{5, 1, 0}, {6, 2, 1}});
    if (run.ions) run.ions->add_species({.name = "late"});
    state.load();
    CHECK(distance(run.observed(), saved) == 0);
  };
  check(study(flow_kind()));
  for_each_electrolyte([&](const ion_variant& kind) { check(study(kind)); });
}

TEST_CASE("io/handles stay valid, and removed ones stay unknown") {
  const scratch_folder folder;
  study first(sample_kind());
  study second(sample_kind());
  first.furnish().advance(1).kept_in(folder / "state.h5").save();
  second.kept_in(folder / "state.h5").load();
  check_refused([&] { second.fluid->remove_wall({1}); }, {"wall"});
  check_refused([&] { second.ions->remove_boundary({1}); }, {"boundary"});
  for (study* const each : {&first, &second}) {
    each->fluid->set_wall_velocity(study::rod, {0, 0, 0.01});
    each->fluid->remove_wall(study::block);
    CHECK(each->fluid->add_wall(plbm::cuboid{{5, 1, 0}, {6, 2, 1}}).id == 4);
    each->ions->set_boundary(study::ball, plbm::surface_charge{-0.2});
    each->advance(2);
  }
  CHECK(second.fluid->get(plbm::populations) == first.fluid->get(plbm::populations));
  CHECK(second.ions->density({1}) == first.ions->density({1}));
}

/// Each saves in turn for all others.
template <class Kind>
void check_exchange(const std::vector<Kind>& kinds) {
  const scratch_folder folder;
  for (const Kind& writer : kinds) {
    study saved(writer);
    saved.furnish().advance(3).kept_in(folder / "state.h5").save();
    const std::vector<array> expected = saved.advance(2).observed();
    for (const Kind& reader : kinds) {
      INFO(writer.name() << " to " << reader.name());
      study loaded(reader);
      loaded.kept_in(folder / "state.h5").load();
      CHECK(distance(loaded.advance(2).observed(), expected) <=
            5 * std::max(writer.rounding(), reader.rounding()));
    }
  }
}

TEST_CASE("io/a checkpoint opens in the other precision and on the other backend") {
  std::vector<variant> flows =
      variants({.stencil = "d3q19", .collision = "mrt", .thermal = true, .backend = ""});
  for_each_mixed_variant([&](const variant& kind) {
    if (!kind.keeps_moments()) flows.push_back(kind);
  });
  check_exchange(flows);
  for (const char* const poisson : {"no_poisson", "fft_poisson", "iterative_poisson"})
    check_exchange(ion_variants({.links = "d3q27", .poisson = poisson, .backend = ""}));
}

TEST_CASE("io/a checkpoint opens in the other storage") {
  const scratch_folder folder;
  const auto seen = [](const study& run) {
    return std::vector<array>{run.fluid->get(plbm::density), run.fluid->get(plbm::velocity),
                              run.fluid->get(plbm::pressure_tensor), run.fluid->force_on(study::rod)};
  };
  for_each_variant({.storage = "moments"}, [&](const variant& moments) {
    const variant populations = variants({.stencil = moments.stencil,
                                          .precision = moments.precision,
                                          .collision = "regularized",
                                          .storage = "populations"})
                                    .at(0);
    for (const auto& [writer, reader] : {std::pair{moments, populations}, std::pair{populations, moments}}) {
      study saved(writer);
      study loaded(reader);
      saved.furnish().advance(3).kept_in(folder / "state.h5").save();
      loaded.kept_in(folder / "state.h5").load();
      CHECK(distance(seen(loaded), seen(saved)) <= moments.rounding());
      CHECK(distance(seen(loaded.advance(3)), seen(saved.advance(3))) <= moments.rounding());
    }
  });
}

TEST_CASE("io/a weak flow in float keeps its digits") {
  const scratch_folder folder;
  study first(flow_kind());
  study second(flow_kind());
  const array flow = flow_kind().random_vectors(first.fluid->bounds().volume(), 1e-12, 1);
  first.fluid->set(plbm::velocity, flow);
  first.kept_in(folder / "state.h5").save();
  second.kept_in(folder / "state.h5").load();
  CHECK(distance(1e12 * second.fluid->get(plbm::velocity), 1e12 * flow) <= rounding<float>);
}

TEST_CASE("io/a field of several blocks comes back whole") {
  const scratch_folder folder;
  constexpr plbm::extents cells{19, 131, 127};
  study first(flow_kind(), cells);
  study second(flow_kind(), cells);
  first.fluid->set(plbm::velocity, flow_kind().random_vectors(first.fluid->bounds().volume(), 0.01, 1));
  first.kept_in(folder / "state.h5").save();
  second.kept_in(folder / "state.h5").load();
  CHECK(second.fluid->get(plbm::velocity) == first.fluid->get(plbm::velocity));
}

TEST_CASE("io/a shear function is asked for again") {
  const scratch_folder folder;
  const auto protocol = [](double time) { return plbm::shear_state{0.01 * time * time, 0.02 * time}; };
  study first(flow_kind());
  study second(flow_kind());
  first.furnish().advance(1).fluid->set_shear({}, protocol);
  first.advance(2).kept_in(folder / "state.h5").save();
  check_refused<std::runtime_error>([&] { second.kept_in(folder / "state.h5").load(); },
                                    {"a function", "set_shear"});
  second.fluid->set_shear({}, protocol);
  second.kept_in(folder / "state.h5").load();
  CHECK(distance(second.advance(2).observed(), first.advance(2).observed()) == 0);
}

struct own_state {
  struct record {
    float mass;
    char type;
  };

  std::vector<Eigen::Vector3d> positions{};
  std::vector<std::array<float, 4>> padded{};
  std::vector<std::int64_t> ids{};
  std::vector<record> records{};
  Eigen::VectorXd none{};
  double time = 0;
  bool warm = false;

  plbm::checkpoint kept_in(const path& file) {
    plbm::checkpoint state(file);
    state.keep("positions", positions);
    state.keep("l'état \"<&>\"", padded);
    state.keep("ids", ids);
    state.keep_common("records", records);
    state.keep("none", none);
    state.keep_common("time", time);
    state.keep_common("warm", warm);
    return state;
  }
};

TEST_CASE("io/the caller's arrays come back at their saved lengths") {
  const scratch_folder folder;
  own_state saved{
      {{1, 2, 3}, {4, 5, 0.1}}, {{1, 2, 3, 4}}, {-1, (1LL << 62) + 1}, {{2.5F, 'x'}}, {}, 0.3, true};
  own_state loaded{.none = Eigen::VectorXd::Ones(3)};
  saved.kept_in(folder / "own.h5").save();
  loaded.kept_in(folder / "own.h5").load();
  CHECK(loaded.positions == saved.positions);
  CHECK(loaded.padded == saved.padded);
  CHECK(loaded.ids == saved.ids);
  CHECK((loaded.records.size() == 1 && loaded.records[0].mass == 2.5F && loaded.records[0].type == 'x'));
  CHECK((loaded.none.size() == 0 && loaded.time == 0.3 && loaded.warm));
}

/// The files came from `io_scenes sample`, and must never be written again.
template <class Run, class Kind>
void check_sample(const Kind& kind, const path& name, double later_tolerance = rounding<float>) {
  const path sample = path(POLYLBM_SAMPLE_CHECKPOINTS) / name;
  Run run(kind);
  plbm::checkpoint state = run.kept_in(sample);
  Eigen::VectorXf then;
  Eigen::VectorXf later;
  state.keep_common("observed", then);
  state.keep_common("observed two steps later", later);
  state.load();
  CHECK(distance(joined(run.observed()), then.cast<double>()) <= rounding<float>);

  // Saved again, it holds every array that it came from, bit for bit.
  const scratch_folder folder;
  Run again(kind);
  again.kept_in(sample).load();
  again.kept_in(folder / "again.h5").save();
  const auto arrays_in = [](const path& file) {
    const std::string content = content_of(file);
    const plbm::detail::archive_reader in(file, {});
    std::map<std::string, std::string> all;
    for (const auto& [entry, each] : in.arrays())
      all[entry] = content.substr(each.bytes() > 0 ? each.offset : 0, each.bytes());
    return all;
  };
  auto saved = arrays_in(folder / "again.h5");
  for (const auto& [entry, bytes] : arrays_in(sample)) {
    INFO(entry);
    if (entry.starts_with("fluid/") || entry.starts_with("electrolyte/") || entry.starts_with("suspension/"))
      CHECK((saved[entry] == bytes));
  }

  CHECK(distance(joined(run.advance(2).observed()), later.cast<double>()) <= later_tolerance);
}

TEST_CASE("io/checkpoints of version 1 open") {
  // Version 1's moving walls pushed with each cell's own density, which is up to 3 % off the mean here. That
  // moves a population by 6 w δρ c·U = 4e-4 at most, and a wall's load by a few links' worth.
  check_sample<study>(flow_kind(), "version_1_flow.h5", 1e-3);
  check_sample<study>(sample_kind(), "version_1_ions.h5", 1e-3);
}

TEST_CASE("io/checkpoints of version 2 open") {
  const warning_trap quiet;  // the samples have smooth walls with noise
  check_sample<study>(flow_kind(), "version_2_flow.h5");
  check_sample<study>(sample_kind(), "version_2_ions.h5");
  check_sample<sample_world>("populations", "version_2_channel.h5");
  check_sample<sample_world>("moments", "version_2_bodies.h5");
}

}  // namespace
}  // namespace test
