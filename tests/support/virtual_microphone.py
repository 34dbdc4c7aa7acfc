"""A private PulseAudio server, whose null sink gives PortAudio a real input device named "pulse"."""

import os
import subprocess
import tempfile
import time

from harken.audio.convert import to_pcm


class VirtualMicrophone:
    def __init__(self, rate=16_000, channels=1):
        self._folder = tempfile.TemporaryDirectory(prefix="pulse")
        self.folder, self._format = self._folder.name, f"rate={rate} channels={channels} format=s16le"
        self.env = os.environ | {
            "HOME": self.folder,
            "XDG_RUNTIME_DIR": self.folder,
            "PULSE_SERVER": f"unix:{self.folder}/socket",
            "PULSE_SOURCE": "mic.monitor",
        }
        self.server = None

    def start(self):
        modules = [
            f"module-native-protocol-unix socket={self.folder}/socket auth-anonymous=1",
            f"module-null-sink sink_name=mic {self._format} norewinds=1",
        ]
        options = ["-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no", *(f"-L{m}" for m in modules)]
        self.server = subprocess.Popen(["pulseaudio", *options], env=self.env, stderr=subprocess.DEVNULL)
        deadline, sources = time.monotonic() + 30, ["pactl", "list", "short", "sources"]
        while b"mic.monitor" not in subprocess.run(sources, env=self.env, capture_output=True).stdout:
            assert time.monotonic() < deadline, "PulseAudio did not start"
            time.sleep(0.05)

    def kill(self):
        self.server.kill()
        self.server.wait()

    def play(self, samples):
        """Mono at 16 kHz. Returns when it has been played."""
        command = [
            "paplay",
            "-d",
            "mic",
            "--raw",
            "--rate=16000",
            "--channels=1",
            "--format=s16le",
            "--latency-msec=300",
        ]
        subprocess.run(command, input=to_pcm(samples), env=self.env, check=True)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()
        self._folder.cleanup()
