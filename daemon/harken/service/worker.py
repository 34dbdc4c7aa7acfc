"""The process that changes a model for the daemon, so that enrolment's time and memory are not the listener's.

It reads one `Job` from its line to the daemon, and writes each `Reply` there. Run as a module, that is standard input.
"""

import gc
import os
import socket
import threading
import traceback
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

import msgspec

from harken.editing.applying import Preview, apply_for_model, up_to_date
from harken.errors import HarkenError
from harken.model.catalogue import Catalogue
from harken.recognisers.registry import Compiled
from harken.service.jobs import Job, Refusal, Reply, UpToDate, receive, send

_OBJECTS_BETWEEN_COLLECTIONS = 500_000  # more than the imports make; at the usual 700 they take a tenth longer


def work(line: socket.socket) -> NoReturn:
    with suppress(OSError):
        os.nice(max(1, -os.nice(0)))  # below the listener, but no lower: somebody is waiting for it
        Path("/proc/self/oom_score_adj").write_text("500")  # if memory runs out, this goes and the listener stays
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    with suppress(OSError), line.makefile("rwb") as stream:

        def preview(catalogue: Catalogue, compiled: Compiled) -> None:
            light = msgspec.structs.replace(compiled.commands, background={})  # which only compiling reads
            send(Reply(preview=UpToDate(catalogue, msgspec.structs.replace(compiled, commands=light))), stream)

        if job := receive(Job, stream):
            threading.Thread(target=_end_with_the_daemon, args=[line], daemon=True).start()
            send(_done(job, preview), stream)
    os._exit(0)  # the daemon waits for this, and numba takes long to be torn down


def _end_with_the_daemon(line: socket.socket) -> None:
    """A write is whole or not at all, and nobody has been told that it is done."""
    with suppress(OSError):
        line.recv(1)
    os._exit(1)


def _done(job: Job, preview: Preview) -> Reply:
    path = Path(os.fsdecode(job.path))
    try:
        if job.edit:
            return Reply(outcome=apply_for_model(path, job.edit, sensitivity=job.sensitivity, preview=preview)[0])
        model = up_to_date(path)
        assert model.compiled is not None
        return Reply(model=UpToDate(model.catalogue, model.compiled))
    except HarkenError as error:
        return Reply(refusal=Refusal(str(error).encode(errors="replace").decode(), error.reason, error.suggestion))
    except Exception as error:
        traceback.print_exc()
        return Reply(refusal=Refusal(f"enrolment failed ({error!a}): see the daemon's log", None, None))


if __name__ == "__main__":
    work(socket.socket(fileno=0))
