import re
from pathlib import Path
from random import Random

import pytest

from mlirfuzz.cases.outcome import Verdict
from mlirfuzz.cases.supply import open_generator_options, supply_case
from mlirfuzz.errors import UserError
from mlirfuzz.generate.user_templates import read_templates

DOCS = (Path(__file__).parents[2] / "docs/generator.md").read_text()
EXAMPLE = re.search(r"```jinja\n(.*?)```", DOCS, re.S)[1]


def test_the_example_in_the_docs_gives_varied_cases_that_pass(tmp_path, checker):
    (tmp_path / "my gram.mlir.j2").write_bytes(EXAMPLE.replace("\n", "\r\n").encode())
    options = open_generator_options(checker.iree, dtypes=["f16", "i8"], templates=tmp_path)
    cases = [supply_case(Random(n), options, n, checker.iree) for n in range(12)]
    types = [case.program.input_types[0] for case in cases]
    assert {x.dtype for x in types} == {"f16", "i8"}
    assert len({x.shape for x in types}) > 8 and all(x.shape[1] % 4 == 0 for x in types)
    assert [x.verdict for x in list(checker.check(cases[:2], ()).outcomes.values())] == [
        Verdict.PASS
    ] * 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n{% if %}", r"bad.j2:2: Expected an expression"),
        ("\n\n{{ sise() }}", r"bad.j2:3: .*sise"),
        ("{{ size(9, 3) }}", r"bad.j2:1: "),
        ("func.func @main( {", r"template bad.j2 gave IR that cannot be used"),
    ],
)
def test_a_bad_template_is_refused_before_the_sweep_starts(tmp_path, iree, text, cause):
    (tmp_path / "bad.j2").write_text(text)
    with pytest.raises(UserError, match=cause):
        open_generator_options(iree, templates=tmp_path)


def test_a_suffix_in_capitals_is_a_template_too(tmp_path):
    for name in "a.j2", "b.J2", "notes.txt":
        (tmp_path / name).write_text(EXAMPLE)
    assert [name for name, _ in read_templates(tmp_path)] == ["a.j2", "b.J2"]
