#!/bin/sh
# compile-error: DecomposeAttentionPass: 'linalg.index' op expected dim (1) to be lower than the number of loops (1) of the enclosing LinalgOp
# Exits 1 while the bug is there, 0 once it is fixed, and 125 if this IREE cannot tell.
# Needs iree-compile, iree-run-module and python3 with NumPy on PATH.
here=$(cd "$(dirname "$0")" && pwd) && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cannot_tell() { echo "cannot tell: $1" >&2; exit 125; }
limit=$(command -v timeout >/dev/null && echo timeout 60)

$limit iree-compile "$here/case.mlir" -o "$work/module.vmfb" \
  --iree-hal-target-backends=llvm-cpu \
  --iree-llvmcpu-target-cpu=x86-64-v3 \
  --iree-input-demote-f64-to-f32=false \
  2>"$work/log"
status=$?
cat "$work/log" >&2
[ $status = 0 ] && exit 0
grep -qF -- 'to be lower than the number of loops' "$work/log" && exit 1
cannot_tell "iree-compile fails in another way"
