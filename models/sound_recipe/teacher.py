"""What the first layer of Whisper's encoder makes of a window. Deeper ones told kinds of sound apart less well."""

import numpy as np
import torch
from torch.nn import functional
from transformers import WhisperFeatureExtractor, WhisperModel

from harken.arrays import Floats
from recipe.precision import FASTEST

NAME = "openai/whisper-tiny"


class Teacher:
    def __init__(self) -> None:
        self._encoder = WhisperModel.from_pretrained(NAME).encoder.eval().to(FASTEST)
        self._spectra = WhisperFeatureExtractor.from_pretrained(NAME)
        self._filters = torch.tensor(self._spectra.mel_filters.T).float()
        self._window = torch.hann_window(self._spectra.n_fft)

    @torch.inference_mode()
    def frames(self, samples: Floats) -> Floats:
        """One row for each 20 ms."""
        sizes, encoder = (self._spectra.n_fft, self._spectra.hop_length), self._encoder
        power = torch.stft(torch.from_numpy(samples), *sizes, window=self._window, return_complex=True).abs() ** 2
        logs = (self._filters @ power[:, :-1]).clamp(min=1e-10).log10()
        mel = (logs.clamp(min=logs.max() - 8) / 4 + 1).to(FASTEST)[None]  # as Whisper was trained
        state = functional.gelu(encoder.conv2(functional.gelu(encoder.conv1(mel)))).mT
        state = encoder.layers[0](state + encoder.embed_positions.weight[: state.shape[1]], None)[0].float()
        return np.asarray(functional.layer_norm(state, state.shape[1:]))
