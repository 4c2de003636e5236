// mlirfuzz: runtime-error on IREE 3.14.0: INVALID_ARGUMENT; unhandled flags; while invoking native function vmvx.pack; while calling import; while invoking native function hal.device.queue.execute.indirect; while calling import;
// mlirfuzz-target: vmvx
// mlirfuzz-flags: --iree-hal-target-backends=vmvx --iree-input-demote-f64-to-f32=false --iree-opt-data-tiling=true --iree-vmvx-enable-microkernels
// mlirfuzz-input: 2x1x1xbf16=0 0
// mlirfuzz-input: 1x1x1x2xbf16=0 0
// mlirfuzz-input: 1x1x1x1xf32=0
func.func @main(%arg0: tensor<2x1x1xbf16>, %arg1: tensor<1x1x1x2xbf16>, %arg2: tensor<1x1x1x1xf32>) -> tensor<1x1x1x1xf32> {
  %0 = linalg.contract indexing_maps = [affine_map<(d0, d1, d2, d3, d4) -> (d4, d0, d1)>, affine_map<(d0, d1, d2, d3, d4) -> (d0, d2, d3, d4)>, affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3)>]
      ins(%arg0, %arg1 : tensor<2x1x1xbf16>, tensor<1x1x1x2xbf16>) outs(%arg2 : tensor<1x1x1x1xf32>) -> tensor<1x1x1x1xf32>
  return %0 : tensor<1x1x1x1xf32>
}
