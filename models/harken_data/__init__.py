"""What ships beside the code: encoder weights, calibration data and the demo recordings."""

from pathlib import Path

FOLDER = Path(__file__).parent
