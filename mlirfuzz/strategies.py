"""Hypothesis strategies over the sweep's own generator."""

from hypothesis import note
from hypothesis import strategies as st

from mlirfuzz.campaign.settings import Words, words
from mlirfuzz.cases.case import Case
from mlirfuzz.cases.dialect_mix import dialect_mix
from mlirfuzz.cases.supply import supply_case
from mlirfuzz.generate.options import select
from mlirfuzz.toolchain.probe import lacking_spellings
from mlirfuzz.toolchain.releases import find_iree


def programs(ops: Words = (), dtypes: Words = (), dialects: Words = ()) -> st.SearchStrategy[Case]:
    """Programs with inputs and expected results, as `--ops`, `--dtypes` and `--dialects` choose.

    Hypothesis draws only a seed, and so cannot shrink a program. `mlirfuzz.api.shrink` does.
    """
    iree = find_iree()
    lacking = lacking_spellings(iree)
    mix = dialect_mix(words(dialects), keeps_core_ops=bool(ops))
    generator_options = select(words(ops), words(dtypes), lacking)

    @st.composite
    def cases(draw: st.DrawFn) -> Case:
        rng = draw(st.randoms(use_true_random=True))
        case = supply_case(rng, generator_options, 0, iree, mix)
        note(case.text(lacking).decode())
        return case

    return cases()
