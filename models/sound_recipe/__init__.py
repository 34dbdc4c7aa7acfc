"""The stages of `train_sounds.py`."""
