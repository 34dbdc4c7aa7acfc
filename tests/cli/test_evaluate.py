import json

import numpy as np
import pytest

from harken.audio import SAMPLE_RATE
from support.encoding import save
from support.processes import refusal, run
from support.speech import said, scene


@pytest.fixture
def stream(tmp_path):
    """A hit, a confusion (the label says "lights"), a miss and another word."""
    parts = [scene(said(*what)) for what in (["stop"], ["open the door"], ["others", "mop"], ["others", "shop"])]
    ends = np.cumsum([len(part) / SAMPLE_RATE for part in parts])
    rows = zip([0, *ends], ends, ["Stop", "lights", "lights off", "-"], strict=False)
    (tmp_path / "a.txt").write_text("".join(f"{start + 1}\t{end - 1}\t{label}\n" for start, end, label in rows))
    return save(tmp_path / "a.wav", np.concatenate(parts))


def test_misses_confusions_and_false_alarms(shared_model, stream, tmp_path):
    news = scene(said("sentences", 3), said("turn on the light"))
    television = save(tmp_path / "tv/news.wav", news)
    options = ["--background", television.parent, "--plot", tmp_path / "curve.png", "--json"]
    result = json.loads(run("evaluate", stream, "-m", shared_model, *options).stdout)
    assert (result["miss"], result["wrong"]) == pytest.approx((2 / 3, 1 / 4))
    assert result["labels"]["lights"]["taken_for"] == {"open the door": 1}
    assert result["labels"]["turn on the light"]["false_alarms"] == 1
    assert result["alarms_per_hour"] == pytest.approx(3600 * SAMPLE_RATE / len(news), rel=1e-3)
    assert len(result["curve"]) == 7
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG")
    assert "Missed 66.7% of commands" in run("evaluate", stream, "-m", shared_model).stdout


def test_a_folder_without_audio_is_not_a_clean_background(shared_model, tmp_path):
    assert "holds no audio" in refusal("evaluate", "--background", tmp_path, "-m", shared_model)


def test_a_stream_without_labels_is_not_taken_for_background(shared_model, stream):
    stream.with_suffix(".txt").unlink()
    assert "has no a.txt beside it" in refusal("evaluate", stream, "-m", shared_model)
