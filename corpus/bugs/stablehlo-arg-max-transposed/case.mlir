// mlirfuzz: compile-error on IREE 3.14.0: PropagateLinalgTransposePass: 'linalg.yield' op expected number of yield values (2) to match the number of inits / outs operands of the enclosing LinalgOp (1)
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-program: stablehlo 58c9be5767dc eNq1U8FqwzAM/RedfUjSnnIbo4fBDmPdrYSixkpmiJ1gO9AS+u+T3OyyZistLIdYSE960rM8wZvvW48WyglcrylAuZvgxQ1jFFc8DSTnx3yGTxRjV6iVWlcK9DdgNqBZFXBWEGrs0EPZYBfozI5+II9OS3lOwxi9OYwx0VUcn+C5t0MfTKQbtA+SZlesEpYi6Nu9xWMyj4ZDhYLWEzKMJYh+JAXGaTruf9IaoZWP239lvH+nMHbxgQHM7QHyhQHcaA/E+Dy1sLFDPP1FvlLFg+TLV7Zlceo4etL/w3oR62potJIfGRV4YwgUWBwkyIv71DTGXVaIvE1O0DmovOLMunchouMLylL/i+BsCVyp3T1wdU8j4mAJWUnDbgYmKVT6c+hkqNOXV7npyJJL+zWrxAV+k5YLS99cWnZSCqzZ8QUDeFC2
// mlirfuzz-input: 2x3x4xf32=0.25 0.5 0.75 1 1.25 1.5 1.75 2 2.25 2.5 2.75 3 3.25 3.5 3.75 4 4.25 4.5 4.75 5 5.25 5.5 5.75 6
func.func @main(%arg0: tensor<2x3x4xf32>) -> (tensor<3x2xi32>) {
  %0 = "stablehlo.iota"() <{iota_dimension = 2 : i64}> : () -> tensor<2x3x4xi32>
  %1 = stablehlo.constant dense<0xFF800000> : tensor<f32>
  %2 = stablehlo.constant dense<0> : tensor<i32>
  %3:2 = "stablehlo.reduce"(%arg0, %0, %1, %2) <{dimensions = array<i64: 2>}> ({ ^bb0(%x: tensor<f32>, %i: tensor<i32>, %y: tensor<f32>, %j: tensor<i32>): %better = stablehlo.compare GT, %x, %y : (tensor<f32>, tensor<f32>) -> tensor<i1> %tie = stablehlo.compare EQ, %x, %y : (tensor<f32>, tensor<f32>) -> tensor<i1> %earlier = stablehlo.compare LT, %i, %j : (tensor<i32>, tensor<i32>) -> tensor<i1> %first = stablehlo.and %tie, %earlier : tensor<i1> %wins = stablehlo.or %better, %first : tensor<i1> %z = stablehlo.select %better, %x, %y : tensor<i1>, tensor<f32> %k = stablehlo.select %wins, %i, %j : tensor<i1>, tensor<i32> stablehlo.return %z, %k : tensor<f32>, tensor<i32> }) : (tensor<2x3x4xf32>, tensor<2x3x4xi32>, tensor<f32>, tensor<i32>) -> (tensor<2x3xf32>, tensor<2x3xi32>)
  %4 = "stablehlo.transpose"(%3#1) <{permutation = array<i64: 1, 0>}> : (tensor<2x3xi32>) -> tensor<3x2xi32>
  return %4 : tensor<3x2xi32>
}
