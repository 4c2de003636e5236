import os
import shutil

import numpy as np
import pytest
from markdown_it import MarkdownIt
from playwright.sync_api import sync_playwright

from mlirfuzz.report.exhibit import tokens, wrong_map
from tests.campaign.sweeps import fails, tiny_sweep
from tests.programs import doubles, when

MARKUP = '<img src=x onerror="document.title=1"> ``` & *stars*'


@pytest.fixture
def page():
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("needs chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser.new_context(permissions=["clipboard-read"]).new_page()
        browser.close()


def test_the_page_shows_the_findings_and_the_coverage(page, planted, mlirfuzz, tmp_path):
    build = planted(doubles("dims[0] == 7") + when("<3x2xf32", fails(MARKUP)))
    words = ["--cases", 4, "--jobs", 1, "--iree", build, "--no-shrink", "--out", "my run"]
    mlirfuzz(*tiny_sweep(tmp_path), *words)
    report = mlirfuzz("report", "my run", "--sample", 1, "--json").json
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", errors.append)
    page.goto(address := (tmp_path / report["report"]).as_uri())
    assert page.inner_text("h1") == "2 new findings on llvm-cpu"

    wrong, error = page.locator(".finding").all()
    assert wrong.locator(".ir .op").all_inner_texts() == ["func.func", "linalg.matmul", "return"]
    assert wrong.locator(".map .bad").count() == report["findings"][0]["difference"]["wrong"]
    assert error.locator(".title").inner_text() == MARKUP and not page.locator("img").count()

    assert not error.locator(".ir").is_visible()
    error.locator(".title").click()
    error.get_by_text("Copy command").click()
    folder = report["findings"][1]["path"]
    command = page.evaluate("navigator.clipboard.readText()")
    assert command == f"mlirfuzz check '{folder}' --iree '{build}'"
    error.get_by_text("Copy issue text").click()
    issue = page.evaluate("navigator.clipboard.readText()")
    assert issue == (tmp_path / folder / "issue.md").read_text()
    rendered = MarkdownIt().render(issue)
    assert "linalg.matmul" in rendered and "<img" not in rendered and "<em>" not in rendered

    assert page.inner_text("[data-axis=op] tr:nth-child(2)").split()[:2] == ["matmul", "4"]
    assert "DoubleTilingExpert" in page.inner_text("[data-axis=pipeline] table")
    assert "Mmt4dTilingExpert" in page.inner_text("[data-axis=pipeline] .holes")
    page.set_viewport_size({"width": 400, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 400
    assert (requests, errors) == ([address], [])


def test_what_a_sweep_could_have_drawn_and_did_not_is_a_hole(mlirfuzz, tmp_path):
    words = ["--cases", 1, "--seed", 1, "--ops", "dot,vecmat", "--flag-sets", "default"]
    mlirfuzz("sweep", *words, "--dtypes", "f32", "--out", "run")
    assert mlirfuzz("report", "run", "--sample", 0).status == 0
    text = (tmp_path / "run/report.html").read_text()
    assert sorted(f"Never judged:</b> {x}<" in text for x in ("dot", "vecmat")) == [False, True]


def test_a_folder_that_is_no_run_gets_one_line(mlirfuzz):
    ran = mlirfuzz("report", ".")
    assert (ran.status, len(ran.err.splitlines())) == (2, 1) and "run.sqlite" in ran.err


def test_a_large_map_is_scaled_down_and_loses_no_wrong_element():
    wrong = np.zeros((2, 48, 960, 1), bool)
    wrong[0, 0, :25], wrong[1, 47, 959] = True, True
    found = wrong_map(wrong, wrong, wrong)
    assert (found.rows, found.columns, found.elements_per_cell) == (48, 96, 20)
    assert found.wrong == [(0, 0, 3), (47, 95, 1)]


def test_highlighting_keeps_every_character():
    text = '// é\n%0 = arith.constant dense<"0x<"> : tensor<2xf32>\r\n\t@"a b"'
    assert "".join(piece for _, piece in tokens(text)) == text
