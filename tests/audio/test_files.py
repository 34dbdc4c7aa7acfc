import numpy as np
import pytest

import harken
from harken.audio.files import read_file
from support.encoding import save
from support.speech import detections, hiss, said, scene

FORMS = [
    ("a.wav", 8_000, 1, {"subtype": "ULAW"}),
    ("a.wav", 11_025, 1, {"subtype": "PCM_U8"}),
    ("a.wav", 44_100, 2, {"subtype": "PCM_24"}),
    ("a.wav", 96_000, 6, {"subtype": "FLOAT"}),
    ("a.wav", 48_000, 10, {"subtype": "DOUBLE"}),
    ("take:1?.flac", 22_050, 2, {}),
    ("a.ogg", 44_100, 2, {}),
    ("a.mp3", 44_100, 2, {}),
    ("a.m4a", 48_000, 2, {}),
    ("really a wav.mp3", 16_000, 1, {"format": "WAV"}),
]


@pytest.mark.parametrize(("name", "rate", "channels", "options"), FORMS)
def test_every_form_gives_the_same_commands(vocabulary, tmp_path, name, rate, channels, options):
    audio = scene(said("open the door"), said("turn on the light"))
    found = list(harken.detect(vocabulary, save(tmp_path / name, audio, rate, channels, **options)))
    assert [event.label for event in found] == ["open the door", "turn on the light"]
    assert [event.end for event in found] == pytest.approx([e.end for e in detections(vocabulary, audio)], abs=0.2)


@pytest.mark.parametrize("suffix", ["wav", "flac", "ogg", "mp3", "m4a"])
def test_a_truncated_file_is_named(tmp_path, suffix):
    path = save(tmp_path / f"a.{suffix}", hiss(4, -20))
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(harken.HarkenError, match=rf"a\.{suffix}: .*cut short"):
        read_file(path, longest=10)


def test_a_wav_that_was_written_to_a_pipe_is_whole(tmp_path):
    path = save(tmp_path / "a.wav", hiss(1, -20))
    data, unknown = path.read_bytes(), b"\xff\xff\xff\x7f"
    path.write_bytes(data[:4] + unknown + data[8:40] + unknown + data[44:])
    assert len(read_file(path, longest=10)) == 16_000


@pytest.mark.parametrize(
    ("contents", "cause"), [(b"", "empty"), (b"some notes\n" * 99, "not audio"), (None, "No such")]
)
def test_what_is_not_audio_is_named(tmp_path, contents, cause):
    if contents is not None:
        (tmp_path / "a.wav").write_bytes(contents)
    with pytest.raises(harken.HarkenError, match=rf"a\.wav: .*{cause}"):
        read_file(tmp_path / "a.wav", longest=10)


def test_a_playlist_does_not_open_other_files(tmp_path):
    save(tmp_path / "private.wav", hiss(1, -20))
    (tmp_path / "a.wav").write_text("ffconcat version 1.0\nfile private.wav\n")
    with pytest.raises(harken.HarkenError, match="not audio"):
        read_file(tmp_path / "a.wav", longest=10)


def test_a_file_past_the_limit_is_refused(tmp_path):
    with pytest.raises(harken.HarkenError, match="limit of 5 s"):
        read_file(save(tmp_path / "a.wav", np.zeros(200_000, np.float32)), longest=5)
