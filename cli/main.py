"""The `rag` command: the table of subcommands, and the one place where errors become messages."""

import atexit
import gc
import os
import sys
from importlib import import_module
from typing import Any, cast

import click

from gitrag.cli import __version__
from gitrag.cli.terminal import directory_option, remark
from gitrag.index.errors import RagError
from gitrag.index.paths import portable

# By task, as `--help` lists them: each command's module in `commands`, where it is `<name>_command`.
# A module loads only when it is used.
TASKS = {
    "Check a change": {
        "review": "review",
        "affected": "affected",
        "record": "record",
        "recording": "recordings",
        "replay": "replay",
        "audit": "affected",
        "impact": "reachability",
    },
    "Find and read code": {
        "explore": "explore",
        "search": "search",
        "read": "search",
        "grep": "grep",
        "show": "show",
        "symbols": "navigation",
        "where": "search",
        "map": "overview",
        "wiki": "overview",
    },
    "Follow references": {
        "usages": "usages",
        "callers": "usages",
        "callees": "navigation",
        "trace": "reachability",
        "deps": "navigation",
        "dependents": "navigation",
        "graph": "navigation",
    },
    "History and notes": {
        "context": "history",
        "history": "history",
        "log": "history",
        "note": "memory",
        "checkpoint": "memory",
        "sync": "memory",
        "conversations": "conversations",
    },
    "Documents and questions": {
        "doc": "documents",
        "library": "libraries",
        "ask": "ask",
    },
    "Set up and serve": {
        "init": "setup",
        "demo": "health",
        "mcp": "mcp",
        "serve": "serve",
        "hooks": "setup",
        "watch": "setup",
        "completion": "setup",
    },
    "Look after the index": {
        "index": "indexing",
        "status": "health",
        "doctor": "health",
        "verify": "verifying",
        "cache": "cache",
        "gc": "cache",
        "analytics": "analytics",
        "eval": "evaluation",
    },
}
COMMANDS = {name: module for commands in TASKS.values() for name, module in commands.items()}
_LONG_LIVED = {"mcp", "serve", "watch", "replay"}  # they leave garbage behind, call after call


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            from difflib import get_close_matches

            if (near := get_close_matches(cmd_name, COMMANDS, n=1)) and not ctx.resilient_parsing:
                ctx.fail(f"No such command {cmd_name!r}. Did you mean {near[0]!r}?")
            return None
        module = import_module(f"gitrag.cli.commands.{COMMANDS[cmd_name]}")
        command = cast(click.Command, getattr(module, f"{cmd_name.replace('-', '_')}_command"))
        for one in (command, *getattr(command, "commands", {}).values()):
            one.short_help = one.get_short_help_str(limit=500)  # or click cuts it off at the line's end
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for task, names in TASKS.items():
            commands = {name: cast(click.Command, self.get_command(ctx, name)) for name in names}
            with formatter.section(task):
                formatter.write_dl(
                    [(name.ljust(width), one.get_short_help_str()) for name, one in commands.items()]
                )

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly
        except RagError as error:
            remark(f"Error: {error}")
        except OSError as error:
            remark(f"Error: {error}. Check the path, its permissions and the free space.")
        except MemoryError:
            remark("Error: out of memory. Lower RAG_WORKERS, or exclude large files in rag.toml.")
        raise click.exceptions.Exit(1)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@directory_option
@click.version_option(__version__, prog_name="rag")
def rag() -> None:
    """Affected tests, impact, call traces and search, at any git revision."""


def main() -> None:
    if sys.getfilesystemencoding() != "utf-8":  # git's names are UTF-8 in any locale
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    # A query builds many small objects and few cycles; the default threshold spends a third of it collecting.
    gc.set_threshold(1_000_000 if _LONG_LIVED.isdisjoint(sys.argv) else 200_000)
    atexit.register(gc.freeze)  # or Python collects them all once more, a tenth of a warm command
    rag([portable(argument) for argument in sys.argv[1:]], prog_name="rag")
