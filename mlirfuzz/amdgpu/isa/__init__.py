"""What each instruction does, after AMD's instruction set manuals.

A family is a module with a table from mnemonics to semantics. An instruction is turned into a
function once, and whatever the tables do not cover is refused then, by name. Tables use RDNA3's
mnemonics, to which `assembly` translates those of the other architectures. What one mnemonic means
differently on two architectures is decided by a field of `chips.Architecture`.
"""
