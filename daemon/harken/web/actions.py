"""What commands do: the actions of `harken actions`, which the page only shows, and its own webhooks.

Those have a file of their own, which cannot name a program, so that the token never becomes a shell.
"""

from pathlib import Path
from typing import Any

import msgspec

from harken.errors import HarkenError
from harken.model.catalogue import clean_label
from harken.model.renames import Taught, renames
from harken.model.replacing import replacing
from harken_client.actions import journal
from harken_client.actions.rules import Action, RulesError, read_actions, table_faults
from harken_client.actions.runner import Runner

_MOST_WEBHOOKS = 2_000


class Webhook(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    label: str
    webhook: str
    method: str = "POST"

    def action(self) -> Action:
        if fault := next(table_faults(table := msgspec.structs.asdict(self)), None):
            raise HarkenError(f"the {fault}")
        return _ForOneCommand(**table)


class _ForOneCommand(Action):
    def answers(self, label: str) -> bool:
        """Even if that is named "*"."""
        return label == self.label


class _Saved(msgspec.Struct):
    webhooks: list[Webhook] = []
    taught: Taught = {}  # so that a rename is also noticed if it came while the page was not served


class Actions:
    def __init__(self, actions_file: Path, webhooks_file: Path) -> None:
        self._actions_file, self._webhooks_file = actions_file, webhooks_file
        self._journal = journal.Journal()
        try:
            saved = msgspec.json.decode(webhooks_file.read_bytes(), type=_Saved) if webhooks_file.exists() else _Saved()
            self._webhooks, self._taught = {hook: hook.action() for hook in saved.webhooks}, saved.taught
        except (OSError, msgspec.DecodeError, HarkenError) as error:
            raise HarkenError(f"cannot use the page's webhooks in {webhooks_file}: {error}: delete the file") from None
        self.runner = Runner(list(self._webhooks.values()), self._journal)

    def describe(self) -> dict[str, Any]:
        """Of the file's actions, only what is safe to log."""
        try:
            filed, is_faulty = read_actions(self._actions_file) if self._actions_file.exists() else [], False
        except RulesError:
            filed, is_faulty = [], True
        rows = [
            _row(action, self._journal.runs, True) | {"own": msgspec.structs.asdict(hook)}
            for hook, action in self._webhooks.items()
        ]
        runs, is_running = journal.read(self._actions_file)
        rows += [_row(action, runs, is_running and journal.key(action) in runs) for action in filed]
        return {"actions": rows, "faulty": is_faulty}

    def add(self, hook: Webhook) -> None:
        if len(self._webhooks) >= _MOST_WEBHOOKS:
            raise HarkenError(f"the page keeps at most {_MOST_WEBHOOKS} webhooks: delete some")
        hook = msgspec.structs.replace(hook, label=clean_label(hook.label))
        if hook in self._webhooks:
            raise HarkenError("it calls that address already")
        self._save([*self._webhooks, hook], self._taught)

    def remove(self, hook: Webhook) -> None:
        self._save([other for other in self._webhooks if other != hook], self._taught)

    def follow(self, taught: Taught) -> None:
        """Given the model's commands as they are now. Each webhook stays with its own, under any name."""
        moved, before = renames(self._taught, taught), self._webhooks
        after = {hook: msgspec.structs.replace(hook, label=moved.get(hook.label, hook.label)) for hook in before}
        if before and taught != self._taught:
            self._save(list(after.values()), taught)
        self._taught = taught
        for old, new in after.items():
            if old != new and (runs := self._journal.runs.pop(journal.key(before[old]), None)):
                self._journal.runs[journal.key(self._webhooks[new])] = {new.label: runs[old.label]}

    def _save(self, hooks: list[Webhook], taught: Taught) -> None:
        actions = {hook: self._webhooks.get(hook) or hook.action() for hook in hooks}
        try:
            with replacing(self._webhooks_file) as file:
                file.write(msgspec.json.format(msgspec.json.encode(_Saved(list(actions), taught if actions else {}))))
        except OSError as error:
            raise HarkenError(f"cannot save the webhooks: {error.strerror}") from None
        self._webhooks, self.runner.actions = actions, list(actions.values())


def _row(action: Action, runs: journal.Runs, is_active: bool) -> dict[str, Any]:
    shown = {"labels": action.labels, "target": action.target, "after": action.after, "daemon": action.daemon}
    return shown | {"active": is_active, "runs": msgspec.to_builtins(runs.get(journal.key(action), {}))}
