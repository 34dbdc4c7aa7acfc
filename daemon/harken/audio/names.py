"""Which files in a folder are meant as audio, by their names."""

from pathlib import Path

_NAMES = """wav wave bwf rf64 w64 flac ogg oga ogv opus spx mp3 mp2 mpga mp4 m4a m4b m4r m4v mov qta 3gp 3gpp 3g2 3ga
aac aif aiff aifc caf mkv mka webm weba amr awb wma wmv asf au snd"""
SUFFIXES = frozenset(f".{name}" for name in _NAMES.split())
_SYSTEM_FOLDERS = ("__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information", "lost+found")


def is_visible(path: Path) -> bool:
    """False for what systems leave beside recordings, such as `.DS_Store`, `._1.wav` and `__MACOSX`."""
    return not path.name.startswith(".") and path.name not in _SYSTEM_FOLDERS


def is_audio_name(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES and is_visible(path)


def audio_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if is_audio_name(path) and not path.is_dir())


def files_below(folder: Path) -> list[Path]:
    """The visible ones, audio or not."""
    children = sorted(filter(is_visible, folder.iterdir()))
    inner = [path for path in children if path.is_dir() and not path.is_symlink()]
    return [path for path in children if not path.is_dir()] + [file for path in inner for file in files_below(path)]


def audio_files_below(folder: Path) -> list[Path]:
    return list(filter(is_audio_name, files_below(folder)))
