#!/bin/sh
# compile-error: ScheduleExecutionPass: circular dependency: input operation uses partition output %9 = "stream.async.dispatch"(%7, %0, %2, %0, %0, %0) <{affinity = #hal.device.affinity<@__device_0>, entry_points = [@main_dispatch_0::@main_dispatch_0_elementwise_12_i32], operandSegmentSizes = array<i32: 0, 1, 1, 1, 1, 1, 1>, tied_operands = [-1 : index]}> : (!stream.resource<external>, index, index, index, index, index) -> !stream.resource<external> - this indicates the operation should be inside the partition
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
grep -qF -- '- this indicates the operation should be inside the partition' "$work/log" && exit 1
cannot_tell "iree-compile fails in another way"
