"""The `harken` command."""

import gc
import importlib
import io
import sys
from collections.abc import Iterable
from typing import Annotated

import typer

from harken.cli.display import tell
from harken.errors import HarkenError

# In the order of the help, each with its place in this package.
COMMANDS = {
    "demo": "demo.demo",
    "record": "microphone.record",
    "type": "sentences.type_sentence",
    "listen": "listen.listen",
    "watch": "watch.watch",
    "devices": "devices.devices",
    "status": "control.status",
    "pause": "control.pause",
    "resume": "control.resume",
    "reload": "control.reload",
    "sensitivity": "control.sensitivity",
    "clips": "control.clips",
    "mark": "control.mark",
    "doctor": "doctor.doctor",
    "service": "service.app",
    "keys": "service.keys",
    "enroll": "enroll.enroll",
    "add": "enroll.add",
    "wrong": "enroll.wrong",
    "background": "enroll.background",
    "pronounce": "sentences.pronounce",
    "respell": "sentences.respell",
    "list": "manage.list_commands",
    "set": "manage.set_command",
    "remove": "manage.remove",
    "rename": "manage.rename",
    "move": "manage.move",
    "undo": "history.undo",
    "redo": "history.redo",
    "history": "history.history",
    "erase": "history.erase",
    "export": "manage.export",
    "rebuild": "manage.rebuild",
    "detect": "detect.detect",
    "evaluate": "evaluate.evaluate",
    "classify": "classify.classify",
    "web": "web.web",
    "actions": "actions.actions",
    "mqtt": "mqtt.mqtt",
    "wyoming": "wyoming.wyoming",
}


def application(commands: Iterable[str] = COMMANDS) -> typer.Typer:
    app = typer.Typer(
        help="Listen for commands that you type, or record a few times, in any language.",
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    app.callback()(_options)
    for name in commands:
        module, attribute = COMMANDS[name].split(".")
        command = getattr(importlib.import_module(f"harken.cli.{module}"), attribute)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        from harken.installed import VERSION

        print(f"harken {VERSION}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the release, and stop.")
    ] = False,
) -> None:
    pass


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a label can be in a script that the locale lacks
        sys.stdout.reconfigure(errors="backslashreplace")
    named = COMMANDS.keys() & sys.argv[1:2]  # building all the others would take a fifth of a quick command's time
    try:
        application(named or COMMANDS)(prog_name="harken")
    except HarkenError as error:
        tell(f"harken: {error}")
        sys.exit(1)
    finally:
        gc.freeze()  # or the interpreter would search all that was imported for garbage, only to exit
