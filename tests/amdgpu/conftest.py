from mlirfuzz.amdgpu import why_not_emulated

# AMD's LLVM wheel exists for x86-64 Linux only.
collect_ignore_glob = ["test_*.py"] if why_not_emulated("gfx1100") else []
