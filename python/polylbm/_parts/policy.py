"""Turns a policy's name, or the user's text, into a C++ type."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass

# The shipped policies of each kind, with the members that can be set.
SHIPPED: dict[str, dict[str, tuple[str, ...]]] = {
    "stencil": {"d2q9": (), "d3q19": (), "d3q27": ()},
    "precision": {"float": (), "double": (), "float16_float": (), "float_double": ()},
    "collision": {"bgk": (), "trt": ("magic",), "mrt": ("bulk_rate", "odd_rate", "even_rate"), "regularized": ()},
    "storage": {"populations": (), "moments": ()},
    "backend": {"cpu": (), "gpu": ()},
    "links": {"d3q7": (), "d3q19": (), "d3q27": ()},
    "scheme": {"central": (), "scharfetter_gummel": ()},
    "poisson": {"no_poisson": (), "iterative_poisson": ("tolerance", "most_iterations"), "fft_poisson": ()},
}
ADAPTORS = {"collision": ("thermal", "ghost_free"), "scheme": ("second_order",)}
SPELLINGS = {
    "float": "float",
    "double": "double",
    "float16_float": "polylbm::mixed<polylbm::float16, float>",
    "float_double": "polylbm::mixed<float, double>",
    "populations": "polylbm::store_populations",
    "moments": "polylbm::store_moments",
}


class Policy:
    """A policy with values for its members, or one that you write in C++.

    `Policy("trt", magic=0.25)` is a shipped one. `Policy("smagorinsky", source=text, constant=0.1)` is the struct
    of that name in `text`. Adaptors are prefixes, as in "thermal_smagorinsky". New values need no new compilation.
    """

    def __init__(self, name: str, /, source: str | None = None, **constants: float) -> None:
        self.name = name
        self.source = source
        self.constants: Mapping[str, float] = {member: float(value) for member, value in constants.items()}

    def __repr__(self) -> str:
        given = [repr(self.name), *(["source=..."] if self.source else [])]
        return f"Policy({', '.join([*given, *(f'{name}={value}' for name, value in self.constants.items())])})"


@dataclass(frozen=True)
class Spelled:
    """A policy as C++. `declaration` includes the file in `texts`, if it is the user's."""

    name: str
    type: str
    members: tuple[str, ...]
    declaration: str
    texts: dict[str, str]


def as_policy(given: "str | Policy") -> Policy:
    return given if isinstance(given, Policy) else Policy(str(given))


def spell(kind: str, given: "str | Policy") -> Spelled:
    policy = as_policy(given)
    name = policy.name.replace("<", "_").replace(">", "")  # so "thermal<trt>" is "thermal_trt"
    own = re.findall(r"\b(?:struct|class|using)\s+(\w+)", policy.source or "")
    inner, wrapped = name, "{}"
    for adaptor in ADAPTORS.get(kind, ()):
        if inner.startswith(adaptor + "_") and inner not in own:
            inner, wrapped = inner.removeprefix(adaptor + "_"), wrapped.format(f"polylbm::{adaptor}<{{}}>")

    if policy.source is None:
        members = shipped_members(kind, name, inner)
        require_members(policy, inner, members)
        return Spelled(name, wrapped.format(SPELLINGS.get(inner, f"polylbm::{inner}")), members, "", {})

    if inner not in own:
        raise ValueError(f"polylbm: the source has no struct '{inner}'; it has {', '.join(own) or 'none'}")
    require_members(policy, inner, tuple(member for member in policy.constants if member.isidentifier()))
    # A namespace keeps two texts with one name apart. Their own includes must come before it.
    space = f"text_{hashlib.sha256(policy.source.encode()).hexdigest()[:12]}"
    file = f"your_{kind}.hpp"
    includes = "".join(re.findall(r"^[ \t]*#[ \t]*include.*\n", policy.source, re.MULTILINE))
    declaration = f'{includes}namespace {kind}_{space} {{\n#include "{file}"\n}}\n'
    spelled = wrapped.format(f"{kind}_{space}::{inner}")
    return Spelled(name, spelled, tuple(sorted(policy.constants)), declaration, {file: policy.source})


def shipped_members(kind: str, name: str, inner: str) -> tuple[str, ...]:
    if inner in SHIPPED[kind]:
        return SHIPPED[kind][inner]
    prefixes = " and ".join(f"'{adaptor}_'" for adaptor in ADAPTORS.get(kind, ()))
    raise ValueError(
        f"polylbm: the {kind} '{name}' is unknown; it must be one of {', '.join(SHIPPED[kind])}"
        + (f", and may start with {prefixes}" if prefixes else "")
    )


def require_members(policy: Policy, inner: str, members: tuple[str, ...]) -> None:
    for member in policy.constants:
        if member not in members:
            raise ValueError(f"polylbm: {inner} has no constant '{member}'; it has {', '.join(members) or 'none'}")
