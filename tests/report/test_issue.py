"""The text of an issue is all that a maintainer gets."""

import os
import shutil
import subprocess
from pathlib import Path

from markdown_it import MarkdownIt

BUGS = Path(__file__).parents[2] / "corpus/bugs"


def test_the_commands_of_an_issue_give_its_actual_output(mlirfuzz, iree, tmp_path):
    folder = shutil.copytree(BUGS / "pooling-computed-accumulator", tmp_path / "my case")
    assert mlirfuzz("report", folder).status == 0
    text = (folder / "issue.md").read_text()
    blocks = [(x.info, x.content) for x in MarkdownIt().parse(text) if x.type == "fence"]
    [(_, ir), (_, commands), (_, expected), (_, actual)] = blocks[1:5]
    (tmp_path / "case.mlir").write_text(ir)
    path = os.pathsep.join(map(str, [iree.compiler.parent, iree.run_module.parent, os.defpath]))
    printed = subprocess.check_output(["sh", "-ec", commands], cwd=tmp_path, env={"PATH": path})
    output = printed.decode().splitlines()[-1].replace("[", "").replace("]", "")
    assert output == actual.strip() != expected.strip()
    assert "DetachElementwiseFromNamedOpsPass" in text.splitlines()[0]
    assert "+" in dict(blocks)["diff"] and " @ " in text.splitlines()[-1]


def test_a_case_that_passes_has_no_issue(mlirfuzz):
    ran = mlirfuzz("report", next((BUGS.parent / "ops").iterdir()), "--out=issue.md")
    assert ran.status == 2 and "nothing to report" in ran.err
