"""The isoecs command."""

import sys

import typer

from isoecs.cli.bake import bake
from isoecs.cli.bench import bench
from isoecs.cli.check import check
from isoecs.cli.maps import render, view
from isoecs.cli.new import new
from isoecs.cli.play import play
from isoecs.errors import IsoecsError

commands = typer.Typer(
    help="Play, inspect and make isometric games.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
commands.command()(play)
commands.command()(view)
commands.command()(render)
commands.command()(bake)
commands.command()(check)
commands.command()(new)
commands.command()(bench)


def main() -> None:
    try:
        commands(prog_name="isoecs")
    except IsoecsError as error:
        sys.exit("\n".join([f"isoecs: {error}", *getattr(error, "__notes__", ())]))
