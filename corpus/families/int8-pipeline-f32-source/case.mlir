// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 3x2xf32=-2 -51 -43 -51 41 53
// mlirfuzz-input: 48x2xi8=46 73 -107 -5 64 103 -9 83 60 -46 65 2 -54 3 -16 -78 -15 109 125 -79 -25 -22 -25 66 -67 -128 45 -21 83 3 76 -122 16 -63 32 111 3 29 -38 19 -101 -61 -66 90 59 13 29 19 -65 83 119 32 -70 -35 90 -84 43 -81 -48 85 58 -107 74 -63 -24 124 -54 80 -85 -42 -71 -96 -48 -112 111 98 59 -49 88 -71 -13 20 -53 -88 -59 -117 -32 17 -72 89 -5 -102 -54 -75 -18 -74
// mlirfuzz-input: i32=45
// mlirfuzz-input: 1x48xf32=84 -12 108 24 220 -128 164 -168 -132 -12 168 -244 144 -164 -104 212 -128 -184 -228 24 28 24 -148 -160 -8 -128 252 -60 -12 156 20 -60 164 -20 -64 108 -48 -172 -132 16 104 -12 -112 -128 224 -208 80 -224
func.func @main(%arg0: tensor<3x2xf32>, %arg1: tensor<48x2xi8>, %arg2: tensor<i32>, %arg3: tensor<1x48xf32>) -> tensor<3x48xf32> {
  %0 = arith.constant 0.125 : f32
  %1 = tensor.empty() : tensor<3x2xi8>
  %2 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> ()>, affine_map<(d0, d1) -> (d0, d1)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%arg0, %0 : tensor<3x2xf32>, f32) outs(%1 : tensor<3x2xi8>) {
  ^bb0(%x0: f32, %x1: f32, %x2: i8):
    %t0 = arith.mulf %x0, %x1 : f32
    %t1 = math.round %t0 : f32
    %t2 = arith.constant 134.0 : f32
    %t3 = arith.addf %t1, %t2 : f32
    %t4 = arith.constant 0.0 : f32
    %t5 = arith.maximumf %t3, %t4 : f32
    %t6 = arith.constant 255.0 : f32
    %t7 = arith.minimumf %t5, %t6 : f32
    %t8 = arith.fptoui %t7 : f32 to i8
    linalg.yield %t8 : i8
  } -> tensor<3x2xi8>
  %3 = tensor.extract %arg2[] : tensor<i32>
  %4 = arith.constant 5 : i32
  %5 = arith.constant 0 : i32
  %6 = tensor.empty() : tensor<3x48xi32>
  %7 = linalg.fill ins(%5 : i32) outs(%6 : tensor<3x48xi32>) -> tensor<3x48xi32>
  %8 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> ()>, affine_map<(d0, d1, d2) -> ()>, affine_map<(d0, d1, d2) -> (d0, d1)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%2, %arg1, %3, %4 : tensor<3x2xi8>, tensor<48x2xi8>, i32, i32) outs(%7 : tensor<3x48xi32>) {
  ^bb0(%x0: i8, %x1: i8, %x2: i32, %x3: i32, %x4: i32):
    %t0 = arith.extsi %x0 : i8 to i32
    %t1 = arith.subi %t0, %x2 : i32
    %t2 = arith.extsi %x1 : i8 to i32
    %t3 = arith.subi %t2, %x3 : i32
    %t4 = arith.muli %t1, %t3 : i32
    %t5 = arith.addi %x4, %t4 : i32
    linalg.yield %t5 : i32
  } -> tensor<3x48xi32>
  %9 = arith.constant dense<[0.0625, 0.125, 0.125, 0.25, 0.125, 0.25, 0.125, 0.25, 0.25, 0.125, 0.125, 0.125, 0.25, 0.25, 0.0625, 0.25, 0.0625, 0.0625, 0.0625, 0.0625, 0.125, 0.0625, 0.0625, 0.25, 0.25, 0.125, 0.25, 0.25, 0.0625, 0.125, 0.125, 0.0625, 0.125, 0.0625, 0.125, 0.125, 0.25, 0.125, 0.0625, 0.125, 0.125, 0.125, 0.0625, 0.0625, 0.25, 0.125, 0.125, 0.125]> : tensor<48xf32>
  %10 = tensor.empty() : tensor<3x48xf32>
  %11 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (0, d1)>, affine_map<(d0, d1) -> (d0, d1)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%8, %9, %arg3 : tensor<3x48xi32>, tensor<48xf32>, tensor<1x48xf32>) outs(%10 : tensor<3x48xf32>) {
  ^bb0(%x0: i32, %x1: f32, %x2: f32, %x3: f32):
    %t0 = arith.sitofp %x0 : i32 to f32
    %t1 = arith.mulf %t0, %x1 : f32
    %t2 = arith.addf %t1, %x2 : f32
    linalg.yield %t2 : f32
  } -> tensor<3x48xf32>
  return %11 : tensor<3x48xf32>
}
