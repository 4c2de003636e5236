import pytest

from mlirfuzz.errors import UserError
from mlirfuzz.toolchain.catalog import flag_sets
from mlirfuzz.toolchain.flags import join_values, override
from mlirfuzz.toolchain.probe import refusal, respell
from tests.programs import conv, matmul


def test_a_later_flag_replaces_one_of_the_same_name():
    assert override(("--a=1", "--b"), ("-a=2",), ("--c",)) == ("--b", "-a=2", "--c")
    assert override(("--iree-hip-target=gfx90a",), ("--iree-rocm-target=gfx942",)) == (
        "--iree-rocm-target=gfx942",
    )


def test_a_value_may_be_a_word_of_its_own():
    assert join_values(["--a", "1", "--b", "--c=2"]) == ("--a=1", "--b", "--c=2")


def test_a_renamed_flag_gets_the_name_that_the_compiler_knows(iree):
    assert respell(iree, ("--iree-rocm-target-chip=gfx1100",)) == ("--iree-rocm-target=gfx1100",)


def test_the_compiler_accepts_every_cpu_flag_set(checker):
    for flag_set in flag_sets("llvm-cpu").values():
        assert refusal(checker.iree, checker.all_flags(flag_set.flags)) is None, flag_set.name


def test_a_flag_set_is_spent_only_on_programs_that_it_can_change():
    sets = flag_sets("llvm-cpu")
    assert sets["data-tiling"].affects(matmul(4, 4, 4))
    assert not sets["data-tiling"].affects(conv(8, 1))
    assert sets["pad-fusion"].affects(conv(8, 1, pad=1))
    assert not sets["pad-fusion"].affects(conv(8, 1))


def test_a_file_saved_on_windows_adds_flag_sets(tmp_path):
    file = tmp_path / "my sets.toml"
    file.write_bytes(b'\xef\xbb\xbf# Mine\r\n\r\n[[set]]\r\nname = "mine"\r\nflags = ["--a"]\r\n')
    assert flag_sets("llvm-cpu", [file])["mine"].flags == ("--a",)


def test_a_value_may_follow_its_flag_as_a_word_of_its_own(tmp_path):
    (tmp_path / "sets.toml").write_text('[[set]]\nname = "mine"\nflags = ["--size", "16"]')
    assert flag_sets("llvm-cpu", [tmp_path / "sets.toml"])["mine"].flags == ("--size=16",)


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ('name = "mine"\nwieght = 2', "wieght"),
        ('name = "mine"\nweight = inf', "weight of mine"),
        ('name = ""', "needs a name"),
    ],
)
def test_a_faulty_field_is_named(tmp_path, lines, cause):
    file = tmp_path / "sets.toml"
    file.write_text(f"[[set]]\nflags = []\n{lines}\n")
    with pytest.raises(UserError, match=cause):
        flag_sets("llvm-cpu", [file])
