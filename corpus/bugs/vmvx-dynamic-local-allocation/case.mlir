// mlirfuzz: runtime-error on IREE 3.14.0: RESOURCE_EXHAUSTED; libc allocator failed the request; while invoking native function hal.device.queue.execute; while calling import;
// mlirfuzz-target: vmvx
// mlirfuzz-flags: --iree-hal-target-backends=vmvx --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x1x1xf32=0
// mlirfuzz-input: 1x1xf32=0
func.func @main(%arg0: tensor<?x1x1xf32>, %arg1: tensor<?x1xf32>) -> tensor<?x2xf32> {
  %0 = arith.constant 0.0 : f32
  %c0 = arith.constant 0 : index
  %s0 = tensor.dim %arg0, %c0 : tensor<?x1x1xf32>
  %1 = tensor.empty(%s0) : tensor<?x1xf32>
  %2 = linalg.fill ins(%0 : f32) outs(%1 : tensor<?x1xf32>) -> tensor<?x1xf32>
  %3 = linalg.batch_matvec
      ins(%arg0, %arg1 : tensor<?x1x1xf32>, tensor<?x1xf32>) outs(%2 : tensor<?x1xf32>) -> tensor<?x1xf32>
  %4 = arith.constant 1.0 : f32
  %5 = tensor.pad %3 low[0, 0] high[1, 1] {
  ^bb0(%i0: index, %i1: index):
    tensor.yield %4 : f32
  } : tensor<?x1xf32> to tensor<?x2xf32>
  %6 = arith.constant 0.0 : f32
  %7 = tensor.pad %5 low[2, 0] high[0, 0] {
  ^bb0(%i0: index, %i1: index):
    tensor.yield %6 : f32
  } : tensor<?x2xf32> to tensor<?x2xf32>
  return %7 : tensor<?x2xf32>
}
