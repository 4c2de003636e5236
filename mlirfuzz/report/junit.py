"""Results as JUnit XML, which CI services show as tests."""

import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from mlirfuzz.campaign.tally import Tally
from mlirfuzz.cases.outcome import Outcome
from mlirfuzz.toolchain.cache import staged
from mlirfuzz.triage.replay import Change, Replayed

# XML has no way to write these, and a crashing compiler may print anything.
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_sweep(path: Path, tally: Tally) -> None:
    """A test for each finding, which is skipped if it is known, and one for each target."""
    suite = Element("testsuite", name="mlirfuzz sweep", time=f"{tally.seconds:.1f}")
    for target in tally.info.settings.targets:
        test = SubElement(suite, "testcase", classname=target, name="checks were executed")
        if target in tally.idle_targets:
            SubElement(test, "error", message="nothing was executed")
        elif not tally.is_finished:
            SubElement(test, "error", message=f"the sweep stopped early, after {tally.cases} cases")
    for finding in tally.findings:
        test = SubElement(suite, "testcase", classname=",".join(finding.targets), name=finding.name)
        if finding.known:
            SubElement(test, "skipped", message=f"known from {finding.known}")
        else:
            _fail(test, finding.outcome, tally.path(finding))
    _write(path, suite)


def write_replay(path: Path, results: Sequence[Replayed]) -> None:
    """A test for each entry. A regression fails, and a bug that is still there is skipped."""
    suite = Element("testsuite", name="mlirfuzz replay")
    for result in results:
        outcome, folder = result.outcome, result.path
        test = SubElement(suite, "testcase", classname=str(folder.parent), name=folder.name)
        if result.change is Change.REGRESSION:
            _fail(test, outcome, folder)
        elif result.change is Change.FIXED:
            SubElement(test, "system-out").text = f"fixed; it is recorded as {result.recorded}"
        elif result.change is not Change.PASS:
            message = f"{result.change}: {outcome.verdict}: {outcome.message}"
            SubElement(test, "skipped", message=message)
    _write(path, suite)


def _fail(test: Element, outcome: Outcome, folder: Path) -> None:
    failure = SubElement(test, "failure", type=outcome.verdict.value, message=outcome.message)
    failure.text = f"{outcome.message}\n{shlex.join(['mlirfuzz', 'check', str(folder)])}"


def _write(path: Path, suite: Element) -> None:
    tags = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    for name, tag in tags.items():
        suite.set(name, str(len(list(suite.iter(tag)))))
    root = Element("testsuites")
    root.append(suite)
    ElementTree.indent(root)
    text = _FORBIDDEN.sub("\ufffd", ElementTree.tostring(root, encoding="unicode"))
    path.parent.mkdir(parents=True, exist_ok=True)
    with staged(path) as file:
        file.write_text(f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n', "utf-8")
