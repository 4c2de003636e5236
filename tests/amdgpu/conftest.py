from mlirfuzz.amdgpu import can_emulate

# AMD's LLVM wheel exists for x86-64 Linux only.
collect_ignore_glob = [] if can_emulate("gfx1100") else ["test_*.py"]
