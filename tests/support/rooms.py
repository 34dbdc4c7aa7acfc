"""Daemons for the clients' tests: a real one that hears what it is handed, and a socket that says what it is told."""

import contextlib
import subprocess
import time
from collections import Counter

import zmq

from harken.audio.convert import to_pcm
from harken_client import wire
from support.daemons import until
from support.processes import free_endpoint, running

_MATCH = {"source": "test", "kind": "command", "start": 1.0, "end": 1.5, "distance": 0.2, "level": -20.0, "clip": "c"}
_STATUS = {"source": "test", "detail": "", "sensitivity": 0.5, "revision": 1, "level": -60.0, "seconds": 0.0}


@contextlib.contextmanager
def real_room(model, name, *options):
    """Gives the process, with its `endpoint`, and `hear(samples)`. It starts once somebody subscribes."""
    endpoint = free_endpoint()
    arguments = "--model", model, "--publish", endpoint, "--name", name, "--input", "-", "--await-subscriber"
    with running("listen", *arguments, *options, stdin=subprocess.PIPE) as process:

        def hear(samples):
            process.stdin.write(to_pcm(samples))
            process.stdin.flush()

        process.endpoint, process.hear = endpoint, hear
        yield process


class ScriptedRoom:
    """For what a real daemon cannot be made to do on cue: lose a message, be late, or have its clock set."""

    def __init__(self, name="kitchen", endpoint=None):
        self.name, self.endpoint = name, endpoint or free_endpoint()
        self.run, self.sent, self.born = f"{time.time()}", Counter(), time.monotonic()
        self.wall_clock_error = 0.0
        self.socket = zmq.Context().socket(zmq.XPUB)
        self.socket.linger, self.socket.xpub_verbose = 1000, True
        self.socket.bind(self.endpoint)

    def await_subscriber(self, meanwhile=lambda: None):
        topics = set()

        def has_subscribed():
            meanwhile()
            while self.socket.poll(0):
                topics.add(self.socket.recv())
            return {b"\1detection\0", b"\1status\0"} <= topics

        until(has_subscribed)

    def send(self, cls, late=0.0, lost=False, **fields):
        self.sent[cls.type] += 1
        times = {"time": time.time() + self.wall_clock_error, "uptime": time.monotonic() - self.born - late}
        message = cls(daemon=self.name, run=self.run, sequence=self.sent[cls.type], **times, **fields)
        if not lost:
            self.socket.send_multipart(wire.encode(message))

    def hear(self, label, confidence=0.9, cls=wire.Detection, **options):
        self.send(cls, label=label, confidence=confidence, **_MATCH | options)

    def status(self, state="listening", labels=("lights",), **options):
        fields = {"state": state, "labels": list(labels), "dropped": 0.0, "detections": self.sent["detection"]}
        self.send(wire.Status, **fields, **_STATUS, **options)

    def close(self):
        self.socket.context.destroy()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
