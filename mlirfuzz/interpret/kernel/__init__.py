"""Running the function of a dispatch at any stage before LLVM or SPIR-V, as a device would."""
