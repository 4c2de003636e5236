// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x5x1x1x4xi8=86 17 109 24 78 -23 30 -97 96 26 70 21 48 -60 94 -113 -126 106 63 -73
// mlirfuzz-input: 1x5x3x1x4xi8=-3 2 -82 107 93 -47 -87 110 -111 107 -112 -77 -113 19 -122 29 -51 -51 116 -28 13 -125 52 -106 121 -51 45 -88 -2 -4 -78 -63 -5 33 -7 -94 48 -62 31 76 -51 45 -124 -48 -92 -128 -113 105 -62 -109 -51 12 -111 -125 -36 -110 -57 94 -116 3
// mlirfuzz-input: 1x3x2x1x5xi32=328098953 47937836 -112942522 586773820 -1676722069 -754525603 1241823423 -1775320689 1947035601 -618452454 1329803006 -164197669 -999573787 -1411595073 -1304739334 -1820795824 1407192310 -1555769881 -40615312 -1584012222 -1554600327 -371842426 470210735 -1524501709 -571513920 2075734151 1331308228 -499099879 485141706 -1456718509
func.func @main(%arg0: tensor<1x5x1x1x4xi8>, %arg1: tensor<1x5x3x1x4xi8>, %arg2: tensor<1x3x2x1x5xi32>) -> tensor<1x3x2x1x5xi32> {
  %0 = arith.constant 1 : i8
  %1 = tensor.pad %arg0 low[0, 0, 0, 0, 0] high[0, 0, 1, 0, 0] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index, %i4: index):
    tensor.yield %0 : i8
  } : tensor<1x5x1x1x4xi8> to tensor<1x5x2x1x4xi8>
  %2 = arith.constant 127 : i32
  %3 = arith.constant 4 : i32
  %4 = linalg.conv_2d_nhwgc_gfhwc_q {strides = dense<[1, 1]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>}
      ins(%1, %arg1, %2, %3 : tensor<1x5x2x1x4xi8>, tensor<1x5x3x1x4xi8>, i32, i32) outs(%arg2 : tensor<1x3x2x1x5xi32>) -> tensor<1x3x2x1x5xi32>
  return %4 : tensor<1x3x2x1x5xi32>
}
