import re
from random import Random

import numpy as np
import pytest

from mlirfuzz.cases.supply import cases_at_once, open_generator_options, supply_case, supply_program
from mlirfuzz.errors import UserError
from mlirfuzz.generate.descriptors import read_problems, read_shapes
from mlirfuzz.generate.problems import Direction, Window
from mlirfuzz.oracle.evaluate import evaluate
from mlirfuzz.program.shapes import is_valid

DEPTHWISE = "g24mb1_ic24oc24_ih6oh3kh3sh2ph1_iw6ow3kw3sw2pw1"
MIOPEN = "./bin/MIOpenDriver convfp16 -n 2 -c 6 -H 9 -W 8 -k 4 -y 3 -x 2 -p 1 -q 0 -u 2 -v 1 -l 1 -j 2 -m conv -g 2 -F 4 -t 1"


@pytest.fixture
def file(tmp_path):
    def write(text):
        (tmp_path / "my shapes.txt").write_bytes(text.encode())
        return tmp_path / "my shapes.txt"

    return write


def test_a_benchdnn_conv_keeps_its_unused_row(file):
    [problem] = read_problems(file(DEPTHWISE))
    assert [problem.dims[x] for x in "ngcfHWhwyx"] == [1, 24, 1, 1, 6, 6, 3, 3, 3, 3]
    assert problem.windows["H"] == Window(stride=2, dilation=1, low=1, high=1)


def test_benchdnn_defaults_are_a_square_image_and_a_batch_of_two(file):
    [problem] = read_problems(file('ic3ih9oc4kh3dh1n"layer:1"'))
    assert [problem.dims[x] for x in "nHWhw"] == [2, 9, 9, 5, 5]
    assert problem.windows["W"].dilation == 2


def test_benchdnn_options_hold_until_reset(file):
    first, second = read_problems(file(f"--dir=BWD_W --dt=bf16\n{DEPTHWISE}\n--reset {DEPTHWISE}"))
    assert (first.directions, first.dtypes) == ((Direction.BACKWARD_WEIGHTS,), ("bf16", "bf16"))
    assert (len(second.directions), second.dtypes) == (3, None)


def test_a_miopen_line_gives_sizes_type_and_direction(file):
    [problem] = read_problems(file(MIOPEN))
    assert [problem.dims[x] for x in "ngcfHWhwyx"] == [2, 2, 3, 2, 9, 8, 5, 6, 3, 2]
    assert (problem.directions, problem.dtypes[0]) == ((Direction.BACKWARD_WEIGHTS,), "f16")


def test_a_file_as_users_save_it_reads_the_same(file):
    clean = read_problems(file(f"85x324:324x243\n{DEPTHWISE}\n"))
    assert (
        read_problems(file(f"\ufeff# Mine\r\n\r\n 85x324:324x243\t# GEMM\r\n{DEPTHWISE}")) == clean
    )


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("8x4:5x8", "cannot be multiplied"),
        ("hello", "neither"),
        ("g5ic24oc24ih6kh3", "5 groups"),
        ("ic1oc1ih2kh3", "kernel larger"),
        ("100000x100000:100000x100000", "past the limit"),
        ("conv -n two", "'two'"),
        ("--batch=shapes_resnet", "--batch"),
        (f"--deconv {DEPTHWISE}", "--deconv"),
        ("--dt=fp16 4x4:4x4", "no type 'fp16'"),
        (f"--dir=backward {DEPTHWISE}", "--dir=backward"),
    ],
)
def test_a_bad_line_is_skipped_and_named_unless_no_line_is_good(file, line, cause):
    shapes = read_shapes(file(f"4x4:4x4\n{line}\n--reset --matmul 5x5:5x5"))
    [skipped] = shapes.skipped
    assert len(shapes.problems) == 2 and re.search(f"shapes.txt:2: .*{cause}", skipped)
    with pytest.raises(UserError, match=f"shapes.txt:2: .*{cause}"):
        read_shapes(file(f"\n{line}"))


def test_shapes_are_picked_out_of_a_log(file):
    log = f"""Epoch 1: conv layers use --dt=bf16
MIOpen(HIP): Command [LogCmdConvolution] {MIOPEN}
MIOpen(HIP): Command [LogCmdBNorm] ./bin/MIOpenDriver bnorm -n 2 -c 6
0:PASSED (3 ms) __REPRO: --conv --dt=f16 {DEPTHWISE}
1:PASSED (3 ms) __REPRO: --conv {DEPTHWISE}
2:PASSED (3 ms) __REPRO: --deconv {DEPTHWISE}"""
    shapes = read_shapes(file(log))
    assert [x.dtypes for x in shapes.problems] == [("f16", "f16"), ("f16", "f16"), None]
    assert len(shapes.skipped) == 3


@pytest.mark.parametrize(
    ("direction", "operands"),
    [("FWD_B", ("f16", "bf16")), ("BWD_D", ("f32", "bf16")), ("BWD_WB", ("f16", "f32"))],
)
def test_a_backward_conv_takes_the_type_of_the_destination(file, direction, operands):
    [problem] = read_problems(file(f"--dir={direction} --dt=f16:bf16:f32 {DEPTHWISE}"))
    assert problem.dtypes == operands


def test_every_combination_of_listed_values_is_a_shape(file):
    problems = read_problems(file(f"--mb=0,4 --dt=f32,u8:s8:u8 --dir=FWD_D,BWD_W {DEPTHWISE}"))
    assert len({(x.dims["n"], x.dtypes, x.directions) for x in problems}) == 8
    assert {x.dims["n"] for x in problems} == {1, 4}


def test_a_negative_pad_skips_the_first_rows(file, iree):
    options = open_generator_options(iree, shapes=file("--dir=FWD_D mb1ic1oc1iw9ow3kw1"))
    assert options.problems[0].windows["W"] == Window(low=-3, high=0)
    inputs = np.arange(9, dtype="f4"), np.ones(1, "f4")
    programs = [supply_program(Random(seed), options, seed // 30, iree) for seed in range(60)]
    assert all(is_valid(program, {}) for program in programs)
    results = [
        evaluate(p, [x.reshape(t.shape) for x, t in zip(inputs, p.input_types, strict=True)])
        for p in programs[:30]
        if len(p.inputs) == 2
    ]
    assert [3, 4, 5] in [result[0].value.ravel().tolist() for result in results]


def test_each_shape_comes_first_as_given_and_then_with_neighbours(file, iree):
    options = open_generator_options(
        iree, shapes=file(f"85x324:324x243\n2x1x5x7:1x3x7x4\n{DEPTHWISE}\n{MIOPEN}\nic2oc3id4kd2")
    )
    programs = [supply_program(Random(n), options, n, iree) for n in range(200)]
    assert all(is_valid(program, {}) for program in programs)
    assert [x.shape for x in programs[0].input_types[:2]] == [(85, 324), (324, 243)]
    assert programs[1].result_types[0].shape == (2, 3, 5, 4)
    results = {program.result_types[0].shape for program in programs[::5]}
    assert {(84, 243), (85, 243), (85, 244)} <= results


def test_the_three_directions_of_a_conv_are_adjoint(file, iree):
    """<conv(x, w), g> = <x, backward_data(g, w)> = <w, backward_weights(x, g)>."""
    numbers = np.random.default_rng(0)
    x, w, g = (
        numbers.integers(-5, 5, s).astype("f4") for s in [(2, 3, 8, 8), (4, 3, 3, 3), (2, 4, 3, 3)]
    )
    products = []
    for direction, inputs, other in [(1, [x, w], g), (2, [g, w], x), (4, [x, g], w)]:
        line = (
            f"conv -n 2 -c 3 -H 8 -W 8 -k 4 -y 3 -x 3 -u 2 -v 2 -p 1 -q 1 -l 2 -j 2 -F {direction}"
        )
        options = open_generator_options(iree, shapes=file(line))
        drawn = (supply_program(Random(seed), options, 0, iree) for seed in range(100))
        zero = [np.zeros_like(array) for array in inputs]
        program = next(
            p for p in drawn if len(p.inputs) == 2 and not evaluate(p, zero)[0].value.any()
        )
        products.append((evaluate(program, inputs)[0].value * other).sum())
    assert products[0] == products[1] == products[2] != 0


def test_a_large_shape_is_held_alone_with_one_input_set(file, iree):
    options = open_generator_options(iree, shapes=file("1x2100:2100x2100"))
    assert (cases_at_once(options), len(supply_case(Random(0), options, 0, iree).input_sets)) == (
        1,
        1,
    )


def test_benchdnn_values_are_read_in_either_case(file):
    clean = read_problems(file(f"--dir=BWD_W --dt=bf16 {DEPTHWISE}"))
    assert read_problems(file(f"--dir=bwd_w --dt=BF16 {DEPTHWISE}")) == clean


@pytest.mark.parametrize("types", ["f8_e4m3", "f16:s4:f16", ""])
def test_a_type_that_we_lack_leaves_the_choice_open(file, types):
    assert read_problems(file(f"--dt={types} 4x4:4x4"))[0].dtypes is None


def test_a_depthwise_shape_suits_an_op_with_a_multiplier(file, iree):
    options = open_generator_options(iree, ["depthwise_conv_2d_nhwc_hwcm"], shapes=file(DEPTHWISE))
    assert "depthwise_conv_2d_nhwc_hwcm" in supply_program(Random(0), options, 0, iree).op_names
