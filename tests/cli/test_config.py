import pytest

from mlirfuzz.campaign.store import Store


def test_a_project_file_gives_defaults_and_the_command_line_overrides_them(mlirfuzz, tmp_path):
    (tmp_path / "my project").mkdir()
    text = """\ufeff# Nightly
        [sweep]
        cases = 1
        seed = 5
        ops = ["dot", "matvec"]
        flag_sets = "default"
        no-shrink = true
        out = "my run"
        flags = ["--iree-opt-level=O1", "--iree-llvmcpu-disable-distribution"]
    """
    (tmp_path / "my project/ci.toml").write_text(text, "utf-8", newline="\r\n")
    words = ["--seed", 6, "--", "--iree-opt-level=O2"]
    assert mlirfuzz("--config", "my project/ci.toml", "sweep", *words).status == 0
    settings = Store(tmp_path / "my project/my run").info.settings
    assert (settings.seed, settings.ops, settings.shrink) == (6, ("dot", "matvec"), False)
    assert settings.flags == ("--iree-llvmcpu-disable-distribution", "--iree-opt-level=O2")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[sweep\n", "line 1"),
        ("jobs = 2", "'jobs' is not the table of a command"),
        ("[sweep]\ncasess = 1", "no option --casess"),
        ("[sweep]\ncases = 'many'", "[sweep] cases: 'many'"),
        ("[sweep]\nflags = '--a'", "list of strings"),
    ],
)
def test_a_wrong_project_file_gets_one_line(mlirfuzz, tmp_path, text, cause):
    (tmp_path / "mlirfuzz.toml").write_text(text)
    ran = mlirfuzz("sweep")
    assert (ran.status, len(ran.err.splitlines())) == (2, 1)
    assert "mlirfuzz.toml" in ran.err and cause in ran.err
