"""The `langgame categories` commands."""

import typer

app = typer.Typer(help="Sort words into categories.", no_args_is_help=True)
