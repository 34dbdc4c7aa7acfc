"""Sources of audio. Each gives mono float32 samples at RATE."""

RATE = 16_000
