#!/bin/sh
# compile-error: MaterializeDeviceEncodingPass: failed to legalize operation 'linalg.batch_matvec' that was explicitly marked illegal: %16 = "linalg.batch_matvec"(%11, %13, %15) <{operandSegmentSizes = array<i32: 2, 1>}> ({...}) {linalg.memoized_indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>]} : (tensor<1x2x1xf32, #iree_encoding.encoding<operand_index = 0 : index, op_type = matmul, element_types = [f32, f32, f32], user_indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iteration_sizes = [1, 2, 1]>>, tensor<1x1xf32, #iree_encoding.encoding<operand_index = 1 : index, op_type = matmul, element_types = [f32, f32, f32], user_indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iteration_sizes = [1, 2, 1]>>, tensor<1x2xf32, #iree_encoding.encoding<operand_index = 2 : index, op_type = matmul, element_types = [f32, f32, f32], user_indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iteration_sizes = [1, 2, 1]>>) -> tensor<1x2xf32, #iree_encoding.encoding<operand_index = 2 : index, op_type = matmul, element_types = [f32, f32, f32], user_indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iteration_sizes = [1, 2, 1]>>
# Exits 1 while the bug is there, 0 once it is fixed, and 125 if this IREE cannot tell.
# Needs iree-compile, iree-run-module and python3 with NumPy on PATH.
here=$(cd "$(dirname "$0")" && pwd) && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cannot_tell() { echo "cannot tell: $1" >&2; exit 125; }
limit=$(command -v timeout >/dev/null && echo timeout 60)

$limit iree-compile "$here/case.mlir" -o "$work/module.vmfb" \
  --iree-hal-target-backends=rocm \
  --iree-rocm-target=gfx1100 \
  --iree-input-demote-f64-to-f32=false \
  --iree-opt-data-tiling=true \
  2>"$work/log"
status=$?
cat "$work/log" >&2
[ $status = 0 ] && exit 0
grep -qF -- '({...}) {linalg.memoized_indexing_maps =' "$work/log" && exit 1
cannot_tell "iree-compile fails in another way"
