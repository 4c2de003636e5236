// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 3x4x5xi32=-2033749601 1281962364 767405004 1289984716 612502652 1448442740 1854937222 1673347898 1371041013 835545885 -1900045199 -1319909194 1226616402 -70314637 1731903712 1408988941 -767378313 44024246 63064829 -1299746642 1844867444 -1314259704 -358455454 1123641332 -2133770771 -344805956 52024272 -2032612209 -1043492641 1872011374 493978411 332487350 -1017898195 1523662555 224050047 319659286 1401044976 542832427 -570672394 -1400710558 -1347376359 1436176476 -1788167483 -1047737721 2091083989 1357990476 -702403621 -1597687297 -1866116994 1645342556 -806962417 -1183983426 351236878 -1474540679 -1948760812 288383135 1496856589 -1698792694 -1254077749 -1238208918
// mlirfuzz-input: 5x3x3xi32=770984876 -721671405 -1969828761 -330688703 -1751206058 1549469583 -21552343 639428249 700001389 85998291 -1991553833 701292941 1992289412 297160757 614164566 -422055249 1445893132 28940380 925573399 1708414937 -1758331178 -1707306354 -1756379552 341976891 529768976 -2054233102 -28277104 2128083625 -1182442776 -1950410489 457145642 -1846961600 -1146172389 604003995 -1873417472 -1118085533 -307168944 -1385582993 773293284 55856735 -1925851685 -394202129 -1950628686 -266934780 13920237
func.func @main(%arg0: tensor<3x4x?xi32>, %arg1: tensor<?x3x3xi32>) -> tensor<3x4x3xi32> {
  %c2 = arith.constant 2 : index
  %s0 = tensor.dim %arg0, %c2 : tensor<3x4x?xi32>
  %0 = tensor.empty(%s0) : tensor<?x3x4xi32>
  %1 = linalg.transpose ins(%arg0 : tensor<3x4x?xi32>) outs(%0 : tensor<?x3x4xi32>) permutation = [2, 0, 1]
  %2 = tensor.empty(%s0) : tensor<3x4x?xi32>
  %3 = linalg.transpose ins(%1 : tensor<?x3x4xi32>) outs(%2 : tensor<3x4x?xi32>) permutation = [1, 2, 0]
  %4 = tensor.empty(%s0) : tensor<3x3x?xi32>
  %5 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1, d2) -> (d2, d0, d1)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>],
      iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%arg1 : tensor<?x3x3xi32>) outs(%4 : tensor<3x3x?xi32>) {
  ^bb0(%x0: i32, %x1: i32):
    linalg.yield %x0 : i32
  } -> tensor<3x3x?xi32>
  %6 = arith.constant dense<[1, 1, -2]> : tensor<3xi32>
  %7 = tensor.empty() : tensor<3x4x3xi32>
  %8 = linalg.broadcast ins(%6 : tensor<3xi32>) outs(%7 : tensor<3x4x3xi32>) dimensions = [0, 1]
  %9 = linalg.batch_matmul indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>]
      ins(%3, %5 : tensor<3x4x?xi32>, tensor<3x3x?xi32>) outs(%8 : tensor<3x4x3xi32>) -> tensor<3x4x3xi32>
  return %9 : tensor<3x4x3xi32>
}
