"""Stage 2: what Whisper's encoder makes of the clean reel."""

from pathlib import Path

import numpy as np
import torch
from transformers import WhisperFeatureExtractor, WhisperModel

from harken.audio import SAMPLE_RATE
from harken.features import FRAME_SAMPLES
from recipe.precision import FASTEST
from recipe.reel import Reel

NAME = "openai/whisper-base"
LAYERS = 5
WINDOW = 500  # frames; attention over 10 s costs half of what Whisper's usual 30 s does
SHARD = 200  # windows in a file, which is the step from which an interrupted run resumes


@torch.inference_mode()
def listen(reel: Reel, folder: Path) -> None:
    encoder = WhisperModel.from_pretrained(NAME).encoder.eval().to(FASTEST)
    spectra = WhisperFeatureExtractor.from_pretrained(NAME)
    padded = np.pad(reel.samples, (0, -len(reel.samples) % (WINDOW * FRAME_SAMPLES)))
    windows = padded.reshape(-1, WINDOW * FRAME_SAMPLES)
    folder.mkdir(exist_ok=True)
    for first in range(0, len(windows), SHARD):
        path = folder / f"{first:06}.npy"
        if path.exists():
            continue
        states = []
        for start in range(first, min(first + SHARD, len(windows)), 4):
            audio = list(windows[start : start + 4].astype(np.float32) / 32768)
            mel = spectra(
                audio, sampling_rate=SAMPLE_RATE, max_length=WINDOW * FRAME_SAMPLES, return_tensors="pt"
            ).input_features.to(FASTEST)
            gelu = torch.nn.functional.gelu
            state = gelu(encoder.conv2(gelu(encoder.conv1(mel)))).mT + encoder.embed_positions.weight[:WINDOW]
            for layer in encoder.layers[:LAYERS]:
                state = layer(state.contiguous(), None)
            states.append(state.half().numpy())
        np.save(folder / "partial.npy", np.concatenate(states))
        (folder / "partial.npy").replace(path)
        print(f"teacher: {first + SHARD} of {len(windows)} windows", flush=True)
