"""From samples to the frames that DTW compares: the VAD gate, MFCCs and the encoder."""

from typing import Literal

from harken.audio import RATE

Features = Literal["encoder", "mfcc"]

FRAME = 320  # samples from one compared frame to the next
FRAME_RATE = RATE // FRAME
STEP_FRAMES = 4  # the kernels work on this many frames at once
STEP = STEP_FRAMES * FRAME
