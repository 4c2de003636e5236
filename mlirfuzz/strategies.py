"""Hypothesis strategies over the sweep's own generator."""

from hypothesis import note
from hypothesis import strategies as st

from mlirfuzz.campaign.settings import Words, words
from mlirfuzz.cases.case import Case, draw_case
from mlirfuzz.generate.menu import select
from mlirfuzz.generate.programs import draw_program
from mlirfuzz.toolchain.probe import lacking_spellings
from mlirfuzz.toolchain.releases import find_iree


def programs(ops: Words = (), dtypes: Words = ()) -> st.SearchStrategy[Case]:
    """Programs with their inputs and expected results, chosen as by `--ops` and `--dtypes`.

    Hypothesis draws only a seed, and so cannot shrink a program. `mlirfuzz.api.shrink` does.
    """
    lacking = lacking_spellings(find_iree())
    menu = select(words(ops), words(dtypes), lacking)

    @st.composite
    def cases(draw: st.DrawFn) -> Case:
        rng = draw(st.randoms(use_true_random=True))
        case = draw_case(rng, *draw_program(rng, menu))
        note(case.text(lacking).decode())
        return case

    return cases()
