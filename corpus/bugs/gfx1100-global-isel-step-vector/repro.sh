#!/bin/sh
# compile-crash: LLVM ERROR: unable to legalize instruction: %33:_(<4 x i64>) = G_STEP_VECTOR i64 1 (in function: main_dispatch_0_elementwise_broadcast_384_i32)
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
  --iree-rocm-llvm-global-isel=true \
  2>"$work/log"
status=$?
cat "$work/log" >&2
[ $status = 0 ] && exit 0
{ [ $status -gt 128 ] || grep -qE 'Stack dump:|LLVM ERROR:' "$work/log"; } && exit 1
cannot_tell "iree-compile fails in another way"
