// `readers_test.py` reads the files back with VTK itself.

#include <io/study.hpp>
#include <support/each_electrolyte.hpp>
#include <support/each_variant.hpp>

#include <polylbm/io/vtk_series.hpp>

#include <set>
#include <stdexcept>
#include <string>
#include <vector>

namespace test {
namespace {

/// The first array of an image, as a flat array.
template <class Real>
array first_array_in(const path& file, const plbm::box& cells, int components) {
  const std::string content = content_of(file);
  const auto bytes = std::as_bytes(std::span(content)).subspan(content.find("\n_") + 2 + sizeof(std::uint64_t));
  array values(cells.volume() * components);
  plbm::detail::in_flat_order(cells, [&](plbm::cell at) {
    for (int k = 0; k < components; ++k) {
      values[plbm::detail::flat_index(cells, at) * components + k] =
          plbm::detail::element_of<Real>(bytes, plbm::detail::memory_index(cells, at) * components + k);
    }
  });
  return values;
}

template <class Solver, class Quantity>
void check_image(const Solver& solver, bool single, const Quantity& which, const plbm::box& region) {
  const scratch_folder folder;
  const path file =
      plbm::write_vtk(folder / "image", {plbm::output_field(solver, which, "")}, {.region = region});
  const array expected = solver.get(which, region);
  const auto read = single ? first_array_in<float> : first_array_in<double>;
  CHECK(distance(read(file, region, static_cast<int>(expected.size() / region.volume())), expected) <=
        (single ? rounding<float> : rounding<double>));
}

TEST_CASE("io/an image holds what the accessors give") {
  for_each_lattice([](const variant& kind) {
    study run(kind);
    for (const int steps : {2, 1}) {
      run.furnish().advance(steps);
      for (const any_quantity& which : std::vector<any_quantity>{
               plbm::populations, plbm::density, plbm::velocity, plbm::pressure_tensor, plbm::applied_force})
        check_image(*run.fluid, kind.single(), which, {{1, 0, 0}, {6, 7, kind.dimensions == 3 ? 4 : 1}});
    }
  });
  for_each_solver([](const ion_variant& kind) {
    study run(kind);
    run.furnish().advance(1);
    for (const ion_quantity& which : std::vector<ion_quantity>{plbm::potential, plbm::electric_field,
                                                               plbm::density_of({2}), plbm::flux_of({1})})
      check_image(*run.ions, kind.single(), which, run.ions->bounds());
  });
}

TEST_CASE("io/an image of several blocks is in order") {
  study run(flow_kind(), {19, 131, 127});
  run.fluid->set(plbm::velocity, flow_kind().random_vectors(run.fluid->bounds().volume(), 0.01, 1));
  check_image(*run.fluid, true, plbm::populations, run.fluid->bounds());
}

TEST_CASE("io/bad VTK output is refused, and leaves no file") {
  const scratch_folder folder;
  const study run(flow_kind());
  const study other(flow_kind(), {3, 3, 3});
  const auto named = [&](const std::string& name) {
    return plbm::output_field(*run.fluid, plbm::velocity, name);
  };
  const auto writing = [&](const std::vector<plbm::output_field>& fields,
                           const plbm::vtk_options& options = {}) {
    return [=, &folder] { plbm::write_vtk(folder / "image.vti", fields, options); };
  };
  check_refused(writing({}), {"no fields"});
  check_refused(writing({named(""), named("")}), {"two fields", "'velocity'"});
  check_refused(writing({named("caf\xE9")}), {"'caf'", "UTF-8"});
  check_refused(writing({named("bell\a")}), {"control characters"});
  check_refused(writing({named(""), plbm::output_field(*other.fluid, plbm::density, "")}),
                {"'density'", "another box"});
  check_refused(writing({named("")}, {.units = {.cell_size = 0}}), {"cell_size"});
  check_refused(writing({named("")}, {.region = plbm::box{{1, 1, 1}, {1, 3, 3}}}), {"no cells"});
  check_refused<std::out_of_range>(writing({named("")}, {.region = plbm::box{{}, {8, 8, 5}}}), {"8"});
  check_refused<std::runtime_error>([&] { plbm::vtk_series(folder / "no/such.pvd", {named("")}); },
                                    {"no/such.pvd", "No such"});
  check_refused<std::runtime_error>([&] { plbm::vtk_series(folder / std::string(240, 'n'), {named("")}); },
                                    {"too long"});
  CHECK(folder.files().empty());
}

TEST_CASE("io/a series continues a file from an editor, and leaves a foreign one alone") {
  const scratch_folder folder;
  const study run(flow_kind());
  const auto continued = [&] {
    plbm::vtk_series(folder / "flow.pvd", {plbm::output_field(*run.fluid, plbm::density, "")}).write(7);
  };
  overwrite(folder / "flow.pvd",
            "\xEF\xBB\xBF<VTKFile type='Collection'>\r\n<Collection>\r\n\t<DataSet file='timestep.vti'\r\n "
            "timestep = '2.5' />"
            "<!-- <DataSet timestep='3' file='dropped.vti'/> --><DataSet timestep='9' "
            "file='later.vti'></DataSet>\r\n</Collection></VTKFile>");
  continued();
  const std::string index = content_of(folder / "flow.pvd");
  CHECK(index.find("timestep.vti") < index.find("flow_00000007.vti"));
  CHECK(index.find("later.vti") == std::string::npos);
  CHECK(index.find("dropped.vti") == std::string::npos);

  overwrite(folder / "flow.pvd", "my notes");
  check_refused<std::runtime_error>(continued, {"flow.pvd", "move it away"});
  CHECK(content_of(folder / "flow.pvd") == "my notes");
}

}  // namespace
}  // namespace test
