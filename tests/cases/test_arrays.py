import numpy as np
import pytest

from mlirfuzz.cases.arrays import load_array, parse_array, save_array
from mlirfuzz.errors import UserError


@pytest.mark.parametrize(
    "text", ["i1=2", "i4=16", "i64=18446744073709551616", "f16=70000", "f64=1e999", "f8E4M3FN=inf"]
)
def test_a_value_that_its_type_cannot_hold_is_refused(text):
    with pytest.raises(UserError, match="outside the range"):
        parse_array(text, None)


def test_integers_may_be_written_with_either_sign():
    assert parse_array("3xi8=255 -1 -128", None).tolist() == [-1, -1, -128]
    assert parse_array("2xf16=-inf 65504", None).tolist() == [-np.inf, 65504]


@pytest.mark.parametrize("shape", [(), (0, 3), (2, 3)])
def test_a_file_cut_at_any_byte_is_refused(tmp_path, shape):
    path = tmp_path / "x.npy"
    save_array(path, np.ones(shape, np.float32))
    whole = path.read_bytes()
    assert load_array(path, None).shape == shape
    for size in range(len(whole)):
        path.write_bytes(whole[:size])
        with pytest.raises(UserError):
            load_array(path, None)
