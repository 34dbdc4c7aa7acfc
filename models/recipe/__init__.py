"""The stages that turn folders of audio into the shipped encoder and its calibration data."""
