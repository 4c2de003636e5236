// mlirfuzz: runtime-error on IREE 3.14.0: OUT_OF_RANGE; indirect buffer reference slot 0 is out range of the declared binding capacity of the command buffer 0; binding[0]; while invoking native function hal.command_buffer.dispatch; while calling import;
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x1x97xf32=-76 -40 -70 -20 86 48 -50 -96 66 -74 -14 54 -16 -124 28 34 124 -106 82 -72 -12 -8 -4 -28 -4 -28 -68 -68 46 6 54 -8 -30 -50 -70 84 54 -102 26 108 -90 76 62 58 -32 -60 90 -26 30 92 -84 -56 -76 -18 -54 62 104 22 -50 14 -30 -100 -78 8 -114 42 -8 -46 -116 62 -70 98 -16 98 64 106 -36 96 74 -104 116 42 36 -30 -126 110 72 -14 112 126 -10 22 -88 34 122 112 -48
#map = affine_map<(d0, d1, d2) -> (d0, d1, d2)>
#map1 = affine_map<(d0, d1, d2) -> ()>
module {
  util.global private mutable @main_state_5_0 : tensor<1x1x97xf32>
  func.func @main(%arg0: tensor<1x1x97xf32>) -> tensor<1x1x97xf32> {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c5 = arith.constant 5 : index
    util.global.store %arg0, @main_state_5_0 : tensor<1x1x97xf32>
    scf.for %arg1 = %c0 to %c5 step %c1 {
      %main_state_5_0_0 = util.global.load @main_state_5_0 : tensor<1x1x97xf32>
      %0 = tensor.empty() : tensor<1x1x97xf32>
      %1 = linalg.generic {indexing_maps = [#map, #map1, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%main_state_5_0_0, %arg1 : tensor<1x1x97xf32>, index) outs(%0 : tensor<1x1x97xf32>) {
      ^bb0(%in: f32, %in_1: index, %out: f32):
        %2 = arith.index_cast %in_1 : index to i32
        %3 = arith.sitofp %2 : i32 to f32
        %4 = arith.addf %in, %3 : f32
        linalg.yield %4 : f32
      } -> tensor<1x1x97xf32>
      util.global.store %1, @main_state_5_0 : tensor<1x1x97xf32>
    }
    %main_state_5_0 = util.global.load @main_state_5_0 : tensor<1x1x97xf32>
    return %main_state_5_0 : tensor<1x1x97xf32>
  }
}
