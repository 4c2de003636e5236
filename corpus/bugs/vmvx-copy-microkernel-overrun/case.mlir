// mlirfuzz: runtime-error on IREE 3.14.0: OUT_OF_RANGE; out-of-bounds access detected (offset=8, length=4, alignment=4, buffer length=8); while invoking native function vmvx.copy.2d.x32; while calling import; while invoking native function hal.device.queue.execute.indirect; while calling import;
// mlirfuzz-target: vmvx
// mlirfuzz-flags: --iree-hal-target-backends=vmvx --iree-input-demote-f64-to-f32=false --iree-vmvx-enable-microkernels
// mlirfuzz-input: 1x2xf32=0 0
func.func @main(%arg0: tensor<1x2xf32>) -> tensor<1x1xf32> {
  %0 = tensor.extract_slice %arg0[0, 1] [1, 1] [1, 2] : tensor<1x2xf32> to tensor<1x1xf32>
  return %0 : tensor<1x1xf32>
}
