from mlirfuzz.generate.options import RECIPES, select
from mlirfuzz.toolchain.probe import lacking_spellings


def test_list_ops_prints_every_name_that_ops_accepts(mlirfuzz, iree):
    selected = select(lacking=lacking_spellings(iree))
    names = {*(op.name for op in (*selected.ops, *selected.layers)), *RECIPES}
    assert mlirfuzz("list", "ops", "--json").json.keys() == names
    assert names <= set(mlirfuzz("list", "ops").out.split())
