"""The detector's share of one core, beside microWakeWord's, local-wake's and PocketSphinx's."""

import importlib
import importlib.util
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from pymicro_wakeword import MicroWakeWord, MicroWakeWordFeatures, Model

import harken
from harken.arrays import Floats
from harken.audio import SAMPLE_RATE
from harken.audio.convert import to_pcm
from harken.audio.files import read_file
from harken.evaluation.labels import labels_for
from harken.features import STEP_SAMPLES
from sentences import Sphinx
from speed.inputs import Inputs, Rows, cpu, run

_TURN_SAMPLES, _PASSES = 8 * SAMPLE_RATE, 3


def _listening(vocabulary: harken.Vocabulary) -> Callable[[Floats], float]:
    """Gives the seconds that a stream's next samples take, in the blocks of a microphone."""
    detector = harken.Detector(vocabulary)
    detector.warm_up()
    return lambda audio: cpu(lambda: [detector.push(block) for block in audio.reshape(-1, STEP_SAMPLES)], 1)


def _micro_wake_word() -> Callable[[Floats], float]:
    word, spectra = MicroWakeWord.from_builtin(Model.OKAY_NABU), MicroWakeWordFeatures()

    def seconds(audio: Floats) -> float:
        blocks = [to_pcm(block) for block in audio.reshape(-1, STEP_SAMPLES)]
        return cpu(lambda: [word.process_streaming(x) for block in blocks for x in spectra.process_streaming(block)], 1)

    return seconds


def share(vocabulary: harken.Vocabulary, audio: Floats) -> float:
    """Percent of a core."""
    return 100 * SAMPLE_RATE * _listening(vocabulary)(audio) / len(audio)


def _local_wake(inputs: Inputs, audio: Floats) -> float:
    """Its own loop, at its defaults: each 0.25 s, the last 2 s against every take."""
    package = importlib.util.find_spec("lwake")
    assert package
    sys.modules["lwake"] = importlib.util.module_from_spec(package)  # not run: it would import torch, for its recorder
    features = importlib.import_module("lwake.features")
    embed = features.extract_embedding_features
    takes = [embed(y=read_file(path, longest=60)) for path in inputs.ten.glob("*/*")]

    def listen(samples: Floats) -> None:
        for end in range(SAMPLE_RATE // 4, len(samples), SAMPLE_RATE // 4):
            heard = embed(y=np.resize(samples[max(0, end - 2 * SAMPLE_RATE) : end], 2 * SAMPLE_RATE))
            for take in takes:
                features.dtw_cosine_normalized_distance(heard, take)

    listen(audio[:SAMPLE_RATE])
    return 100 * SAMPLE_RATE * cpu(partial(listen, audio), 1) / len(audio)


def _pocketsphinx(inputs: Inputs) -> float:
    """It has the same graph of words, and hears only the orders themselves."""
    sphinx, audio = Sphinx(inputs.model("typed-orders-1")), inputs.orders
    items = [i for i in labels_for(inputs.corpus / "scenes/orders-1/quiet.opus") if i.end < len(audio) / SAMPLE_RATE]
    spoken = [(audio[int(i.start * SAMPLE_RATE) : int(i.end * SAMPLE_RATE)], i) for i in items]
    return 100 * cpu(lambda: [sphinx.understands(*one) for one in spoken], 1) / sum(i.end - i.start for i in items)


def _beside_micro(model: Path, audio: Floats) -> tuple[float, str]:
    """They take short turns, so that a change in the machine's speed meets both."""
    listeners = _listening(harken.load(model)), _micro_wake_word()
    turns = np.split(audio, range(_TURN_SAMPLES, len(audio), _TURN_SAMPLES)) * _PASSES
    seconds = np.sum([[listen(turn) for listen in listeners] for turn in turns], axis=0)
    ours, micro = 100 * SAMPLE_RATE * seconds / (_PASSES * len(audio))
    return ours, f"{ours:.3f}% against microWakeWord's {micro:.3f}%: **{ours / micro:.2f}**"


def beside_peers(inputs: Inputs) -> Rows:
    audio = inputs.speech[: 200 * SAMPLE_RATE]
    ours, figures = _beside_micro(inputs.model(10), audio)
    yield "10 recorded commands", figures, "0.35"
    local = _local_wake(inputs, audio[: 10 * SAMPLE_RATE])
    yield "The same beside local-wake, at its defaults", f"{local:.2f}%: {ours / local:.3f}"
    typed, figures = _beside_micro(inputs.model("typed-orders-1"), inputs.orders)
    yield "The grammar of `orders-1`, on orders", figures, "0.6"
    sphinx = _pocketsphinx(inputs)
    yield "The same beside PocketSphinx", f"{sphinx:.2f}%: **{typed / sphinx:.3f}**", "0.1"
    everything = _beside_micro(inputs.model("everything"), audio)[1]
    yield "10 commands, 4 sounds and a house's 124,000 sentences", everything, "1.0"
    for name, model in (("10 commands and 4 sounds", "sounds"), ("The house alone", "house"), ("100 commands", "100")):
        yield name, f"{share(harken.load(inputs.model(model)), audio):.3f}%"
    short, long = (run("detect", "-m", inputs.model(10), inputs.wav(minutes)) for minutes in (6, 59))
    yield "`harken detect` with 10 commands, start-up aside", f"{100 * (long.cpu - short.cpu) / (53 * 60):.3f}%"
    yield "Its memory on 6 and 59 minutes", f"{short.mebibytes:.0f} and {long.mebibytes:.0f} MiB"
    ten, room = harken.load(inputs.model(10)), np.random.default_rng(0).normal(0, 1e-3, len(audio)).astype(np.float32)
    quiet = (f"{share(ten, room * np.float32(gain)):.3f}%" for gain in (1, 0, 1e-37))
    yield "A quiet room, digital silence, and denormal samples", ", ".join(quiet)
    bursts = audio * (np.arange(len(audio)) % (SAMPLE_RATE // 2) < SAMPLE_RATE // 5).astype(np.float32)
    yield "Speech chopped with digital silence", f"{share(ten, bursts):.3f}%"
