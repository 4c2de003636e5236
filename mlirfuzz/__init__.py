"""A correctness fuzzer for the IREE compiler."""
