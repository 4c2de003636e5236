"""`mlirfuzz list`."""

import shlex

import typer

from mlirfuzz.campaign.plan import obstacle
from mlirfuzz.check.checker import Checker
from mlirfuzz.cli import options
from mlirfuzz.generate.options import RECIPES, select
from mlirfuzz.report import terminal
from mlirfuzz.targets.registry import DEFAULT_TARGET, find_target
from mlirfuzz.toolchain.catalog import flag_sets
from mlirfuzz.toolchain.probe import lacking_spellings
from mlirfuzz.toolchain.releases import find_iree

app = typer.Typer(help="List what a sweep can draw from.", no_args_is_help=True)


@app.command("ops")
def list_ops(iree: options.IreeOption = None, json: options.JsonOption = False) -> None:
    """The named ops of this IREE, the layers and the recipes that --ops selects among."""
    selected = select(lacking=lacking_spellings(find_iree(iree)))
    ops = selected.ops
    layers = {kind.name: str(kind.__doc__).partition("\n")[0] for kind in selected.layers}
    if json:
        options.print_json(
            {op.name: {"family": op.family, "operands": op.operands} for op in ops}
            | {x: {"family": "layer", "operands": "", "about": layers[x]} for x in layers}
            | {x: {"family": "recipe", "operands": "", "about": RECIPES[x]} for x in RECIPES}
        )
        return
    terminal.print_table(
        ["op", "family", "operands"], [[x.name, x.family, x.operands] for x in ops]
    )
    terminal.OUT.print()
    terminal.print_table(["layer", "what it is"], list(layers.items()))
    terminal.OUT.print()
    terminal.print_table(["recipe", "what it draws"], list(RECIPES.items()))


@app.command("flag-sets")
def list_flag_sets(
    target: options.TargetOption = None,
    flag_set_file: options.FlagSetFileOption = None,
    iree: options.IreeOption = None,
    json: options.JsonOption = False,
) -> None:
    """A target's flag sets, and which of them a sweep here would skip."""
    checker = Checker(find_iree(iree), find_target(target or DEFAULT_TARGET))
    sets = flag_sets(checker.target.family, flag_set_file or []).values()
    skipped = {x.name: obstacle(checker, x, (), must_run=True) for x in sets}
    if json:
        options.print_json(
            {x.name: {"about": x.about, "flags": x.flags, "skipped": skipped[x.name]} for x in sets}
        )
        return
    for flag_set in sets:
        terminal.OUT.print(f"{flag_set.name}: {flag_set.about}", style="bold")
        if flag_set.flags:
            terminal.OUT.print(f"  {shlex.join(flag_set.flags)}")
        if reason := skipped[flag_set.name]:
            terminal.OUT.print(f"  skipped: {reason}", style="yellow")
