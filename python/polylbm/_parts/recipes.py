"""The sources of the parts.

A solver is two libraries. Its base holds the core, which takes long to compile and does not depend on the collision
or the flux scheme. The other adds only their kernels.
"""

from .compiler import Recipe
from .policy import Policy, Spelled, spell

FLUID_CORE = """
class flow<{policies}>
struct point_coupling<flow<{policies}>>
class flow_solvent<flow<{policies}>>
class body_pass<flow<{policies}>>
class link_list<{backend}>
class body_core<{backend}>
class erased_solver<flow_interface, {shipped}>
class erased_flow<{shipped}>
"""

ELECTROLYTE_CORE = """
class {core}
struct poisson_functions<{real}, {backend}, iterative_poisson>
void step_together(solvent&, {core}&, std::int64_t)
void step_together(solvent&, suspension_interface&, {core}&, std::int64_t)
void place_points({core}&, const particle_vectors&, const particle_scalars&, const particle_options&)
"""


def entry(part: str) -> str:
    return (
        'extern "C" polylbm::python::part* polylbm_part(const polylbm::python::warning_handler& warn) {\n'
        f"  return polylbm::python::start<{part}>(warn);\n}}\n"
    )


def instantiations(keyword: str, lines: str) -> str:
    listed = "".join(f"{keyword} {line};\n" for line in lines.strip().splitlines())
    return f"namespace polylbm::detail {{\n{listed}}}\n"


def member_setter(kind: str, policy: Spelled) -> str:
    calls = "".join(f'    polylbm::python::take(given, "{name}", policy.{name});\n' for name in policy.members)
    return (
        f"  static auto {kind}(const polylbm::python::constants& given) {{\n"
        f"    polylbm::detail::constants_of<{policy.type}> policy{{}};\n{calls}    return policy;\n  }}\n"
    )


def solver(kind: str, policies: dict[str, Spelled], shared: list[str], core: str, with_members: list[str]) -> Recipe:
    """`policies` are in the order of the template's arguments. The `core` depends on those that are `shared`."""

    def recipe(noun: str, used: list[Spelled], rest: str, base: Recipe | None = None) -> Recipe:
        fft = any(each.name == "fft_poisson" for each in used)
        opening = '#include "solver.hpp"\n' + ("#include <polylbm/fft.hpp>\n" if fft else "")
        return Recipe(
            label=f"{noun} ({', '.join(each.name for each in used)})",
            source=opening + "".join(each.declaration for each in used) + rest,
            texts={name: text for each in used for name, text in each.texts.items()},
            base=base,
            gpu=policies["backend"].name == "gpu",
            needs="fftw" if fft else None,
        )

    whole = f"polylbm::{kind}<{', '.join(each.type for each in policies.values())}>"
    defined = instantiations("template", core) + entry("polylbm::python::part")
    return recipe(
        f"the {kind}",
        list(policies.values()),
        f"static_assert(sizeof({whole}) > 0);  // a broken policy then gives the first error\n"
        + instantiations("extern template", core)
        + f"namespace {{\nstruct members {{\n{''.join(member_setter(k, policies[k]) for k in with_members)}}};\n}}\n"
        + entry(f"polylbm::python::{kind}_maker<{whole}, members>"),
        base=recipe(f"the {kind}'s core", [policies[name] for name in shared], defined),
    )


def fluid(stencil: str | Policy, precision: str, collision: str | Policy, backend: str, storage: str) -> Recipe:
    given = {"stencil": stencil, "precision": precision, "collision": collision, "backend": backend, "storage": storage}
    policies = {kind: spell(kind, policy) for kind, policy in given.items()}
    shared = ["stencil", "precision", "backend", "storage"]
    of_core = ", ".join(policies[kind].type for kind in shared)
    shipped = f"quantity_operations<basic_fluid<flow<{of_core}>>, bind_pressure<stress_rates>>"
    core = FLUID_CORE.format(policies=of_core, backend=policies["backend"].type, shipped=shipped)
    return solver("fluid", policies, shared, core, ["collision"])


def electrolyte(links: str, precision: str, scheme: str | Policy, poisson: str | Policy, backend: str) -> Recipe:
    precision = {"float16_float": "float", "float_double": "double"}.get(precision, precision)
    given = {"links": links, "precision": precision, "scheme": scheme, "poisson": poisson, "backend": backend}
    policies = {kind: spell(kind, policy) for kind, policy in given.items()}
    real, where = policies["precision"].type, policies["backend"].type
    core = ELECTROLYTE_CORE.format(core=f"solution<{real}, {where}>", real=real, backend=where)
    return solver("electrolyte", policies, ["precision", "backend"], core, ["scheme", "poisson"])


def checkpoints() -> Recipe:
    return Recipe("checkpoints", '#include "checkpoint.hpp"\n' + entry("polylbm::python::hdf5_files"), needs="hdf5")


def ranks() -> Recipe:
    return Recipe("the link to MPI", '#include "mpi.hpp"\n' + entry("polylbm::python::mpi_ranks"), needs="mpi")


def prebuilt(kind: str) -> list[Recipe]:
    """What a wheel holds. None of it may need FFTW, which is under the GPL."""
    if kind == "fluid":
        return [fluid("d3q19", "float", collision, "cpu", "populations") for collision in ("trt", "thermal_trt")]
    return [electrolyte("d3q27", "double", "second_order_central", "iterative_poisson", "cpu")]
