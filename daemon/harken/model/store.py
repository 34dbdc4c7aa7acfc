"""The model file: an uncompressed zip archive, which docs/model-file.md describes.

Reading and writing one imports no numpy, which would take a fifth of a quick command's time.
"""

import fcntl
import os
import struct
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from harken.arrays import Floats
from harken.audio import SAMPLE_RATE
from harken.errors import HarkenError
from harken.model.catalogue import MOST_COMMANDS, Catalogue, Take, is_label
from harken.model.history import History
from harken.model.recipe import recipe
from harken.model.replacing import replacing
from harken.model.wavs import WAV_HEADER_BYTES, OpenFile, Span, Wavs, damaged
from harken.recognisers.registry import Compiled

FORMAT = 2  # the newest. Only typed sentences need it, so that earlier releases can read any other model.
MANIFEST, MANIFEST_COPY, COMPILED = "model.json", "model-copy.json", "compiled.msgpack"
LOCAL_HEADER = struct.Struct("<14xI4xIHH")  # of a zip member: its CRC, its size, and the lengths of what follows
UNREADABLE = (zipfile.BadZipFile, KeyError, ValueError, EOFError, OSError, RuntimeError, msgspec.DecodeError)


class _Version(msgspec.Struct):
    format: int


class Manifest(_Version):
    recipe: str
    catalogue: Catalogue
    history: History = msgspec.field(default_factory=History)


@dataclass
class Model:
    catalogue: Catalogue = field(default_factory=Catalogue)
    compiled: Compiled | None = None  # None if it has yet to be built with this installation's recipe
    history: History = field(default_factory=History)
    wavs: Wavs = field(default_factory=Wavs, compare=False)

    def samples(self, take: Take) -> Floats:
        return _samples(self.wav(take.id).whole()[WAV_HEADER_BYTES:])

    def pieces(self, take: Take, seconds: float) -> Iterator[Floats]:
        """The samples of a recording that may be too long to hold at once."""
        return map(_samples, self.wav(take.id).chunks(2 * round(seconds * SAMPLE_RATE), skip=WAV_HEADER_BYTES))

    def wav(self, take_id: str) -> Span:
        if take_id not in self.wavs.spans:
            raise HarkenError(
                f"there is no recording {take_id!r}: `harken clips` and `harken list --takes` show the ids",
                "unknown_recording",
            )
        return self.wavs.spans[take_id]

    def hold(self, samples: Floats, name: str) -> Take:
        """Keep the samples. They are saved if the catalogue lists the take that this returns."""
        return self.wavs.add([samples], name)

    def held_ids(self) -> list[str]:
        """The recordings that belong in its file."""
        return list(dict.fromkeys(take.id for take in (*self.catalogue.takes(), *self.history.takes())))

    def check_recordings(self) -> None:
        """Otherwise damage to a recording shows only when it is used."""
        for span in self.wavs.spans.values():
            for _ in span.chunks():
                pass


def _samples(pcm: bytes) -> Floats:
    from harken.audio.convert import from_pcm

    return from_pcm(pcm)


def audio_member(take_id: str) -> str:
    return f"audio/{take_id}.wav"


def opened(path: Path) -> OpenFile:
    try:
        return OpenFile(path.open("rb"), path)
    except FileNotFoundError:
        raise HarkenError(
            f"there is no model at {path}: make one with `harken record`, `type` or `enroll`", "no_model"
        ) from None
    except OSError as error:
        raise HarkenError(
            f"cannot read the model {path}: {error.strerror}: check the path and its permissions"
        ) from None


def read(path: Path) -> Model:
    """All but the audio, which is read when it is asked for."""
    try:
        return _parse(opened(path))
    except UNREADABLE:
        raise damaged(path) from None


def _parse(source: OpenFile) -> Model:
    with zipfile.ZipFile(source.file) as archive:
        members = {member.filename: member for member in archive.infolist()}
    # Stored members that fit in the file cannot expand into more memory than it takes on disk.
    if any(member.compress_type != zipfile.ZIP_STORED for member in members.values()):
        raise ValueError("a compressed member")
    if sum(member.file_size for member in members.values()) > os.fstat(source.file.fileno()).st_size:
        raise ValueError("overlapping members")

    def span(name: str) -> Span:
        start = members[name].header_offset
        *_, name_bytes, extra_bytes = LOCAL_HEADER.unpack(source.read(start, LOCAL_HEADER.size))
        data = start + LOCAL_HEADER.size + name_bytes + extra_bytes
        return Span(source, data, members[name].file_size, members[name].CRC)

    manifest = parse_manifest(span(MANIFEST).whole(), source.path)
    model = Model(manifest.catalogue, None, manifest.history, Wavs(source.path.parent))
    model.wavs.spans = {take_id: span(audio_member(take_id)) for take_id in model.held_ids()}
    if any(wav.size % 2 or wav.size < WAV_HEADER_BYTES for wav in model.wavs.spans.values()):
        raise ValueError("a recording is not a header and whole samples")
    if manifest.recipe == recipe(model.catalogue.features):
        with suppress(HarkenError, *UNREADABLE):  # if this part is damaged, it is rebuilt like an outdated one
            compiled = msgspec.msgpack.decode(span(COMPILED).whole(), type=Compiled)
            model.compiled = compiled if compiled.fits(model.catalogue) else None
    return model


def parse_manifest(text: bytes, path: Path) -> Manifest:
    """Raises one of UNREADABLE if it makes no sense."""
    if (version := msgspec.json.decode(text, type=_Version).format) > FORMAT:
        raise HarkenError(
            f"{path} was written by a newer Harken (model format {version}): upgrade Harken", "newer_model"
        )
    manifest = msgspec.json.decode(text, type=Manifest)
    remembered = (side for change in manifest.history.changes for side in (change.before, change.after))
    for catalogue in (manifest.catalogue, *remembered):
        if len(catalogue.entries) > MOST_COMMANDS or not all(map(is_label, catalogue.entries)):
            raise ValueError("bad labels")
    return manifest


def _write(model: Model, path: Path) -> None:
    """What can be rebuilt comes last, since a file is most often damaged by losing its end."""
    assert model.compiled is not None
    catalogues = model.catalogue, *(side for change in model.history.changes for side in (change.before, change.after))
    is_typed = any(one.grammars or one.respellings or one.of_kind("word") for one in catalogues)
    manifest = Manifest(FORMAT if is_typed else 1, recipe(model.catalogue.features), model.catalogue, model.history)
    text = msgspec.json.encode(manifest)
    with replacing(path, like=path) as file:
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr(zipfile.ZipInfo(MANIFEST), msgspec.json.format(text))
            for take_id in model.held_ids():
                with archive.open(zipfile.ZipInfo(audio_member(take_id)), "w") as member:
                    member.writelines(model.wav(take_id).chunks())
            archive.writestr(zipfile.ZipInfo(COMPILED), msgspec.msgpack.encode(model.compiled))
            archive.writestr(zipfile.ZipInfo(MANIFEST_COPY), text)
        file.flush()
        os.fsync(file.fileno())


def check_editable(path: Path) -> Catalogue:
    """Raise what `edit` would, as far as that can be known beforehand. Returns what the model holds so far."""
    catalogue = Catalogue()
    if os.path.isfile(path) and path.stat().st_size:  # noqa: PTH113 - Path.is_file raises in a closed folder
        (model := read(path)).check_recordings()
        catalogue = model.catalogue
    if os.path.isdir(path) or not os.access(next(filter(os.path.exists, path.absolute().parents)), os.W_OK):  # noqa: PTH112
        raise HarkenError(f"cannot write the model {path}: check the path and its folder's permissions", "unwritable")
    return catalogue


@contextmanager
def edit(path: Path, *, create: bool = False, reader: Callable[[Path], Model] = read) -> Iterator[Model]:
    """Read the model, and put it back in one step if the block ends well. Writers in one folder take turns."""
    try:
        path = Path(os.path.realpath(path))
        if create:
            path.parent.mkdir(parents=True, exist_ok=True)
        elif not path.exists():
            read(path)
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            fcntl.flock(folder, fcntl.LOCK_EX)
            is_new = create and (not path.exists() or (path.stat().st_size == 0 and path.is_file()))
            model = Model(wavs=Wavs(path.parent)) if is_new else reader(path)
            yield model
            _write(model, path)
            os.fsync(folder)
        finally:
            os.close(folder)
    except OSError as error:
        raise HarkenError(
            f"cannot write the model {path}: {error.strerror}: it is unchanged; check free space and permissions",
            "unwritable",
        ) from None
