"""The manual agrees with the code, and the headers keep their layers."""

import hashlib
import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
LIBRARY = ROOT / "include/polylbm"
HEADERS = sorted(LIBRARY.rglob("*.hpp"))
TUTORIALS = sorted((ROOT / "docs/tutorials").glob("*.md"))
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")), *TUTORIALS]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def read(path):
    return path.read_text(encoding="utf-8")


def prose_of(page):
    return FENCED.sub("", read(page))


def lines_of(code):
    """Without indentation and blank lines, and with a line break at both ends."""
    return "\n" + "".join(line.strip() + "\n" for line in code.splitlines() if line.strip())


def compiled_files():
    for folder in ("examples", "tests", "include"):
        for path in (ROOT / folder).rglob("*"):
            if path.suffix in (".cpp", ".hpp", ".cu") and "compile_fail" not in path.parts:
                yield path


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings}


def name_declared_by(line):
    """clang-format starts each declaration of a namespace, and no member, in the first column."""
    if not re.match(r"[\w\[]", line) or re.match(r"template\b|static_assert\b", line):
        return None
    if keyword := re.match(r"(?:struct|class|enum class|concept|using) (?:\[\[\w+\]\] )?([\w:]+)", line):
        return keyword[1]
    function_or_constant = re.search(r"(operator[^\w(]+|[\w:]+)(?:[({]| =)", line)
    return function_or_constant and function_or_constant[1]


def public_names(header):
    """Pairs of a namespace within polylbm, or "", and a name in it."""
    opened = []
    for line in read(header).splitlines():
        if namespace := re.match(r"namespace ([\w:]+) \{", line):
            opened.append(namespace[1])
        elif line.startswith("}  // namespace"):
            opened.pop()
        elif (name := name_declared_by(line)) and opened:
            *scopes, name = "::".join([*opened, name]).split("::")
            if "detail" not in scopes:
                yield "::".join(scopes[1:]), name


def listed_names():
    """What the reference's headings and first columns name. A heading such as `kernel::` sets the namespace."""
    for section in re.split(r"^(?=## )", prose_of(ROOT / "docs/reference.md"), flags=re.MULTILINE):
        namespace = re.match(r"## .*`(\w+)::`", section)
        for entry in re.findall(r"^(?:## .*|\| .*? \|)", section, re.MULTILINE):
            for name in re.findall(r"`(operator[^\w(`]+|\w+)[^`]*`", entry):
                yield namespace[1] if namespace else "", name


class Manual(unittest.TestCase):
    def test_each_snippet_is_a_run_of_compiled_lines(self):
        sources = [lines_of(read(path)) for path in compiled_files()]
        snippets = [(page, code) for page in PAGES for kind, code in FENCED.findall(read(page)) if kind == "cpp"]
        self.assertTrue(snippets)
        for page, code in snippets:
            with self.subTest(page=page.name):
                self.assertTrue(any(lines_of(code) in source for source in sources), f"no file holds:\n{code}")

    def test_each_python_snippet_of_a_tutorial_is_a_run_of_an_examples_lines(self):
        sources = [lines_of(read(path)) for path in (ROOT / "examples/python").glob("*.py")]
        snippets = [code for page in TUTORIALS for kind, code in FENCED.findall(read(page)) if kind == "python"]
        self.assertTrue(snippets)
        for code in snippets:
            self.assertTrue(any(lines_of(code) in source for source in sources), f"no file holds:\n{code}")

    def test_the_python_page_names_all_that_the_package_exports(self):
        exported = re.findall(r'^    "(\w+)",$', read(ROOT / "python/polylbm/__init__.py"), re.MULTILINE)
        self.assertIn("Fluid", exported)
        self.assertEqual(set(exported) - set(re.findall(r"`(\w+)", prose_of(ROOT / "docs/python.md"))), set())

    def test_links_resolve(self):
        for page in PAGES:
            for link in re.findall(r"\]\((?!\w+:)([^)]+)\)", prose_of(page)):
                with self.subTest(page=page.name, link=link):
                    file, _, anchor = link.partition("#")
                    target = page.parent / file if file else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors_of(target))

    def test_the_readme_links_every_page(self):
        unlinked = [page.name for page in PAGES[1:] if f"]({page.relative_to(ROOT)})" not in read(PAGES[0])]
        self.assertEqual(unlinked, [])

    def test_the_reference_lists_every_public_name(self):
        public = {name for header in HEADERS for name in public_names(header)}
        self.assertLessEqual({("", "fluid"), ("", "velocity"), ("kernel", "collide"), ("dim", "force")}, public)
        self.assertEqual(sorted(public - set(listed_names())), [])


class Layers(unittest.TestCase):
    def test_each_folder_includes_only_from_itself_and_those_above(self):
        order = re.findall(r"^\| `(\w+)/` \|", read(ROOT / "docs/architecture.md"), re.MULTILINE)
        self.assertCountEqual(order, [path.name for path in LIBRARY.iterdir() if path.is_dir()])
        for position, folder in enumerate(order):
            for header in (LIBRARY / folder).rglob("*.hpp"):
                with self.subTest(header=str(header.relative_to(LIBRARY))):
                    self.assertNotIn('#include "', read(header))
                    included = re.findall(r"#include <polylbm/([^/>]+)", read(header))
                    self.assertEqual(set(included) - set(order[: position + 1]), set())

    def test_fluids_and_ions_do_not_know_each_other(self):
        for folder, other in (("lb", "ek"), ("ek", "lb"), ("ek", "storage")):
            knowing = [path.name for path in (LIBRARY / folder).rglob("*.hpp") if f"<polylbm/{other}/" in read(path)]
            self.assertEqual(knowing, [])

    def test_only_storages_hold_references_into_the_populations(self):
        reaching = {path.relative_to(LIBRARY).parts[0] for path in HEADERS if re.search(r"\.slots?[.(]", read(path))}
        self.assertLessEqual(reaching, {"storage", "kernel"})


class Compatibility(unittest.TestCase):
    def test_the_program_of_the_first_release_is_never_edited(self):
        program = (ROOT / "tests/compatibility/release_1_0_0.cpp").read_bytes()
        digest = "38fecf8275bf3d4b07f2d53feda0969d6e32da2f85d7be1d469626311df6f164"
        self.assertEqual(hashlib.sha256(program).hexdigest(), digest)
