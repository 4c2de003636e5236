#!/bin/sh
# mismatch: result 0[0, 0, 2, 0]: expected 0, got -842150451; 2 of 6 elements wrong: only the last index of dim 2, never written (they hold the allocator's poison)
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
  --iree-dispatch-creation-enable-fuse-padding-into-linalg-producer-ops \
  2>"$work/log"
status=$?
cat "$work/log" >&2
[ $status = 0 ] || cannot_tell "iree-compile fails"

# Raw bytes go in and out, since iree-run-module reads and writes only some types as .npy.
python3 - "$here" "$work" <<'PYTHON' || cannot_tell "python3 with NumPy is needed"
import sys
import numpy as np
here, work = sys.argv[1:]
for n in range(1):
    np.load(f"{here}/input_{n}.npy").tofile(f"{work}/input_{n}.bin")
PYTHON

run() {
  $limit iree-run-module --module="$work/module.vmfb" --function=main \
    --device=local-sync --device_allocator=debug \
    --input=2x1x1x2xi32=@"$work/input_0.bin" \
    --output=@"$work/output_0.bin" \
    >"$work/log" 2>&1
  status=$?
  [ $status = 0 ] || cat "$work/log" >&2
  [ $status = 0 ] || cannot_tell "iree-run-module fails"
  python3 - "$here" "$work" i32 <<'PYTHON'
import os
import sys
import numpy as np
here, work, *dtypes = sys.argv[1:]

def numbers(bits, dtype):
    if dtype == "bf16":
        return (bits.astype("u4") << 16).view("f4")
    return bits

for n, dtype in enumerate(dtypes):
    stored = np.load(f"{here}/expected_{n}.npy")
    got = np.fromfile(f"{work}/output_{n}.bin", stored.dtype)
    if got.size != stored.size:
        sys.exit(f"result {n}: expected {stored.size} elements, got {got.size}")
    expected, got = numbers(stored, dtype), numbers(got.reshape(stored.shape), dtype)
    right = (got == expected) | ((got != got) & (expected != expected))
    if os.path.exists(path := f"{here}/radius_{n}.npy"):
        radius = np.load(path)
        error = abs(got.astype("f8") - expected.astype("f8"))
        right |= ((error <= radius) & (radius > 0)) | np.isinf(radius)
    if not right.all():
        at = tuple(map(int, np.argwhere(~right)[0]))
        sys.exit(f"result {n}{list(at)}: expected {expected[at]}, got {got[at]};"
                 f" {np.sum(~right)} of {right.size} elements wrong")
PYTHON
}

run || exit 1
