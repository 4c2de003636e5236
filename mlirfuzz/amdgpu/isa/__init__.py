"""What each instruction does, after AMD's RDNA3 and CDNA3 instruction set manuals.

A family is a module with a table from mnemonics to semantics. An instruction is turned into a
function once, and whatever the tables do not cover is refused then, by name. Tables use RDNA3's
mnemonics, to which `assembly` translates CDNA3's.
"""
