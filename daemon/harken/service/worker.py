"""The process that changes a model for the daemon, so that enrolment's time and memory are not the listener's.

It reads one `Job` from standard input, and writes each `Reply` to standard output. It may start ahead of its job.
"""

import gc
import os
import select
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from harken.model.catalogue import Catalogue
    from harken.recognisers.registry import Compiled

_OBJECTS_BETWEEN_COLLECTIONS = 500_000  # more than the imports make; at the usual 700 they take a tenth longer


def main() -> None:
    with suppress(OSError):  # before the imports, which take seconds on a Pi
        os.nice(max(1, -os.nice(0)))  # below the listener, but no lower: somebody is waiting for it
        Path("/proc/self/oom_score_adj").write_text("500")  # if memory runs out, this goes and the listener stays
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)

    import msgspec

    from harken.editing.applying import apply, up_to_date
    from harken.errors import HarkenError
    from harken.service.jobs import Job, Refusal, Reply, UpToDate, send

    def preview(catalogue: "Catalogue", compiled: "Compiled") -> None:
        light = msgspec.structs.replace(compiled.commands, background={})  # which only compiling reads
        send(Reply(preview=UpToDate(catalogue, msgspec.structs.replace(compiled, commands=light))), sys.stdout.buffer)

    _load_aside()
    with suppress(_JobCame, OSError):
        _rehearse()
    if not (asked := sys.stdin.buffer.read()):
        return
    job = msgspec.msgpack.decode(asked, type=Job)
    path = Path(os.fsdecode(job.path))
    try:
        if job.edit:
            reply = Reply(outcome=apply(path, job.edit, sensitivity=job.sensitivity, preview=preview))
        else:
            model = up_to_date(path)
            assert model.compiled is not None
            reply = Reply(model=UpToDate(model.catalogue, model.compiled))
    except HarkenError as error:
        reply = Reply(refusal=Refusal(str(error).encode(errors="replace").decode(), error.reason, error.suggestion))
    send(reply, sys.stdout.buffer)
    os._exit(0)  # the daemon waits for this, and numba takes long to be torn down


def _load_aside() -> None:
    """Another core inflates the shipped negatives while this one imports numba."""
    from harken.recognisers.commands import negatives

    threading.Thread(target=negatives.shipped, args=["encoder"], daemon=True).start()


class _JobCame(Exception):
    pass


def _give_way(*_: object) -> None:
    if select.select([sys.stdin], [], [], 0)[0]:
        raise _JobCame


def _rehearse() -> None:
    """Enrol a burst of noise, which loads all that a correction needs."""
    _give_way()
    import numpy as np

    import harken.editing.checking
    import harken.editing.importing
    from harken.audio import SAMPLE_RATE
    from harken.editing.applying import compile_in_place
    from harken.model.catalogue import Entry
    from harken.model.store import Model

    model, burst = Model(), np.random.default_rng(0).normal(0, 0.1, SAMPLE_RATE // 2).astype(np.float32)
    model.catalogue.entries["noise"] = Entry("command", [model.hold(burst, "noise")])
    compile_in_place(model, _give_way)
    _give_way()
    harken.Detector(harken.Vocabulary(model)).warm_up()


if __name__ == "__main__":
    main()
