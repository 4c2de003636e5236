import pytest

from mlirfuzz.errors import UserError
from mlirfuzz.toolchain.releases import find_iree, release_order


def test_releases_named_by_date_come_first():
    releases = ["20240828.999", "20241104.1068", "2.9.0", "3.9.0", "3.10.0"]
    assert sorted(set(releases), key=release_order) == releases


def test_a_rebuilt_compiler_has_a_new_identity(planted):
    folder = planted()
    before = find_iree(str(folder)).identity
    with (folder / "iree-compile").open("a") as file:
        file.write("# rebuilt\n")
    assert find_iree(str(folder)).identity != before


def test_a_folder_without_the_tools_is_refused(tmp_path):
    with pytest.raises(UserError, match="no iree-compile"):
        find_iree(str(tmp_path))
