#!/bin/sh
# compile-error: EmulateNarrowTypePass: failed to legalize operation 'vector.maskedload' that was explicitly marked illegal: %20 = "vector.maskedload"(%9, %12, %19, %0) : (memref<12xi4>, index, vector<8xi1>, vector<8xi4>) -> vector<8xi4>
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
grep -qF -- 'that was explicitly marked illegal' "$work/log" && exit 1
cannot_tell "iree-compile fails in another way"
