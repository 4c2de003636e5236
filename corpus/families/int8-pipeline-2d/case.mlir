// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 65x1xi8=-15 -122 -79 76 43 45 26 76 -116 36 -5 86 -104 110 -61 99 -20 81 -21 49 28 -114 72 -79 46 73 -107 -5 64 103 -9 83 60 -46 65 2 -54 3 -16 -78 -15 109 125 -79 -25 -22 -25 66 -67 -128 45 -21 83 3 76 -122 16 -63 32 111 3 29 -38 19 -101
// mlirfuzz-input: 1x3xi8=-66 90 59
// mlirfuzz-input: i32=19
// mlirfuzz-input: 3xf32=53 40 -24
func.func @main(%arg0: tensor<65x1xi8>, %arg1: tensor<1x3xi8>, %arg2: tensor<i32>, %arg3: tensor<3xf32>) -> tensor<65x3xi8> {
  %0 = arith.constant 9 : i32
  %1 = tensor.extract %arg2[] : tensor<i32>
  %2 = arith.constant 0 : i32
  %3 = tensor.empty() : tensor<65x3xi32>
  %4 = linalg.fill ins(%2 : i32) outs(%3 : tensor<65x3xi32>) -> tensor<65x3xi32>
  %5 = linalg.quantized_matmul
      ins(%arg0, %arg1, %0, %1 : tensor<65x1xi8>, tensor<1x3xi8>, i32, i32) outs(%4 : tensor<65x3xi32>) -> tensor<65x3xi32>
  %6 = arith.constant dense<[0.25, 0.0625, 0.0625]> : tensor<3xf32>
  %7 = tensor.empty() : tensor<65x3xf32>
  %8 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0, d1)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%5, %6, %arg3 : tensor<65x3xi32>, tensor<3xf32>, tensor<3xf32>) outs(%7 : tensor<65x3xf32>) {
  ^bb0(%x0: i32, %x1: f32, %x2: f32, %x3: f32):
    %t0 = arith.sitofp %x0 : i32 to f32
    %t1 = arith.mulf %t0, %x1 : f32
    %t2 = arith.addf %t1, %x2 : f32
    linalg.yield %t2 : f32
  } -> tensor<65x3xf32>
  %9 = arith.constant dense<[0.015625, 0.015625, 0.0625]> : tensor<3xf32>
  %10 = tensor.empty() : tensor<65x3xi8>
  %11 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0, d1)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%8, %9 : tensor<65x3xf32>, tensor<3xf32>) outs(%10 : tensor<65x3xi8>) {
  ^bb0(%x0: f32, %x1: f32, %x2: i8):
    %t0 = arith.mulf %x0, %x1 : f32
    %t1 = math.round %t0 : f32
    %t2 = arith.constant -6.0 : f32
    %t3 = arith.addf %t1, %t2 : f32
    %t4 = arith.constant -128.0 : f32
    %t5 = arith.maximumf %t3, %t4 : f32
    %t6 = arith.constant 127.0 : f32
    %t7 = arith.minimumf %t5, %t6 : f32
    %t8 = arith.fptosi %t7 : f32 to i8
    linalg.yield %t8 : i8
  } -> tensor<65x3xi8>
  return %11 : tensor<65x3xi8>
}
