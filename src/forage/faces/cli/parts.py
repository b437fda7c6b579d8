"""Pieces that several commands are declared with."""

from collections.abc import Iterable
from typing import NoReturn

import click


class Count(click.IntRange):
    """Help gives the range in words, where it matters, instead of click's `[1<=x<=20]`."""

    name = "whole number"

    def _describe_range(self) -> str:
        return ""

    def fail(
        self, message: str, param: click.Parameter | None = None, ctx: click.Context | None = None
    ) -> NoReturn:
        span = f"of {self.min} or more" if self.max is None else f"from {self.min} to {self.max}"
        super().fail(f"give a whole number {span}.", param, ctx)


json_flag = click.option("--json", "as_json", is_flag=True, help="Print the result, or the error, as JSON.")
mode_option = click.option(
    "-m",
    "--mode",
    type=click.Choice(["main", "full", "raw"], case_sensitive=False),
    help="The main content (default), the whole page, or its source.",
)
budget_option = click.option(
    "--max-chars", type=Count(500), metavar="N", help="Print at most N characters, 500 or more."
)


class Group(click.Group):
    """Lists its commands as they were added, the most used first."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


def examples(*lines: str) -> str:
    """A help epilog. `\\b` keeps click from rewrapping the paragraph."""
    return "\b\nExamples:\n" + "\n".join(f"  {line}" for line in lines)


def starting_with(prefix: str, words: Iterable[str]) -> list[str]:
    return [word for word in words if word.startswith(prefix)]


def complete_backend(ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
    from forage import backends

    return starting_with(typed, ["auto", *backends.catalog()])
