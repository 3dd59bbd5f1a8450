"""From a log as it was saved or downloaded to a file of UTF-8 lines.

Each stage takes a file and gives a plainer one, or the same one if it has nothing to do. So an ordinary log is never
copied, and no log is held in memory. The content decides, never the file's name.
"""

import gzip
import json
import mimetypes
import re
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, TextIO
from xml.etree.ElementTree import ParseError

import chardet
from defusedxml import DefusedXmlException

from bakeoff.core.errors import InputError
from bakeoff.core.inert import well_formed

MAX_LOG_BYTES = 500_000_000
MAX_JSON_BYTES = 50_000_000
MAX_MEMBERS = 5000
_MAX_NESTING = 3
_HEAD_BYTES = 16_000
_CHUNK = 1_000_000
# No one-byte encoding: a log mixes many programs' output, and one stray byte must not garble every ✕ in it.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")

_JUNIT = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*+(?:<\?.*?\?>\s*+|<!--.*?-->\s*+)*+<(?:!DOCTYPE\s+)?testsuites?[\s>/\[]", re.S
)
_XML_WITH_DOCTYPE = re.compile(rb"(?:\xef\xbb\xbf)?\s*+(?:<\?.*?\?>\s*+)*+<!DOCTYPE[^>\[]*+\[", re.S)
_CIRCLECI = re.compile(rb'(?:\xef\xbb\xbf)?\s*+\[\s*+\{\s*+"(?:message|time|type|truncated)"\s*+:')
_GITLAB_STAMP = re.compile(rb"(?:\xef\xbb\xbf)?\d{4}-\d\d-\d\dT[\d:.]{8,18}Z ([0-9a-f]{2}[OE])([ +])")
_GITHUB_JOB_FILE = re.compile(r"-?\d+_(.+)\.txt")


class _Refused(Exception):
    """What is wrong with the log, as the rest of a sentence that starts with its name."""


@contextmanager
def as_text_file(log: Path) -> Iterator[Path]:
    """The log itself or a temporary file. Raises InputError if it is damaged, or too large once unpacked."""
    with ExitStack() as cleanup:
        try:
            text = _Unpacker(cleanup).text_of(log)
        except _Refused as refusal:
            raise InputError(f"The log {str(log)!r} {refusal}") from None
        yield text


def open_text(path: Path, encoding: str = "utf-8") -> TextIO:
    return path.open(encoding=encoding, errors="replace", newline="\n")


class _Unpacker:
    def __init__(self, cleanup: ExitStack) -> None:
        self._cleanup = cleanup
        self._folder: Path | None = None
        self._files = self._members = self._unpacked_bytes = 0

    def text_of(self, path: Path, depth: int = 0) -> Path:
        if path.stat().st_size > MAX_LOG_BYTES:
            raise _too_large()
        magic = _head(path)
        if magic.startswith((b"\x1f\x8b", b"PK\x03\x04", b"PK\x05\x06")):
            if depth == _MAX_NESTING:
                raise _Refused("is an archive of archives: unpack it, and give the failed job's log.")
            try:
                if magic.startswith(b"PK"):
                    return self._write(self._zip_members(path, depth + 1))
                with gzip.open(path) as packed:
                    return self.text_of(self._write(self._counted(packed)), depth + 1)
            # zipfile raises RuntimeError for a password or a method that it lacks.
            except (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
                raise _Refused(f"is an archive that can't be unpacked ({error}): download it again.") from None
        for stage in (self._from_encoding, self._from_junit, self._from_circleci, self._from_cr, self._from_gitlab):
            path = stage(path)
        return path

    def _zip_members(self, path: Path, depth: int) -> Iterator[bytes]:
        with zipfile.ZipFile(path) as archive:
            self._members += len(archive.infolist())
            if self._members > MAX_MEMBERS:
                raise _Refused(f"holds over {MAX_MEMBERS:,} files: unpack it, and give the failed job's log.")
            members = _logs_among(archive.infolist())
            if sum(member.file_size for member in members) > MAX_LOG_BYTES:
                raise _too_large()
            for member in members:
                with archive.open(member) as packed:
                    text = self.text_of(self._write(self._counted(packed)), depth)
                if text.stat().st_size and (len(members) > 1 or _GITHUB_JOB_FILE.fullmatch(member.filename)):
                    yield f"==> {' '.join(member.filename.split())} <==\n".encode()
                chunk = b"\n"
                for chunk in _chunks(text):
                    yield chunk
                yield b"" if chunk.endswith(b"\n") else b"\n"

    def _from_encoding(self, path: Path) -> Path:
        encoding = chardet.detect(_head(path), include_encodings=_ENCODINGS, no_match_encoding="utf-8")["encoding"]
        if not encoding or encoding.lower().startswith("utf-8"):
            return path
        with open_text(path, encoding) as text:
            return self._write(map(str.encode, iter(partial(text.read, _CHUNK), "")))

    def _from_junit(self, path: Path) -> Path:
        if not (_JUNIT.match(head := _head(path)) or _XML_WITH_DOCTYPE.match(head)):
            return path
        from bakeoff.logs.junit import report_lines

        try:
            with open_text(path) as xml:
                return self._write(f"{line}\n".encode() for line in report_lines(xml))
        except DefusedXmlException:
            raise _Refused("is XML that declares entities, which no test report needs: give the job's log.") from None
        except ParseError:
            # A report that was cut short, or that other output follows, still has its failures in it as text.
            return path

    def _from_circleci(self, path: Path) -> Path:
        if not _CIRCLECI.match(_head(path)):
            return path
        if path.stat().st_size > MAX_JSON_BYTES:
            raise _Refused("is JSON of over 50 MB: give the step's output as text.")
        try:
            with open_text(path, "utf-8-sig") as text:
                messages = "".join(entry["message"] for entry in json.load(text))
        except (ValueError, KeyError, TypeError, RecursionError):
            # Some other program's JSON, or a log that only starts with some.
            return path
        return self._write([well_formed(messages).encode()])

    def _from_cr(self, path: Path) -> Path:
        """Where LF ends the lines, a bare CR redraws a progress bar. It ends lines only where nothing else does."""
        has_cr, left = False, path.stat().st_size
        for chunk in _chunks(path):
            left -= len(chunk)
            body = chunk if left else chunk.rstrip(b"\r\n")
            if b"\n" in body:
                return path
            has_cr = has_cr or b"\r" in body
        return self._write(c.replace(b"\n", b"").replace(b"\r", b"\n") for c in _chunks(path)) if has_cr else path

    def _from_gitlab(self, path: Path) -> Path:
        return self._write(_continued_lines_joined(path)) if _GITLAB_STAMP.match(_head(path)) else path

    def _counted(self, packed: IO[bytes] | gzip.GzipFile) -> Iterator[bytes]:
        """One allowance for all members at all depths, whatever sizes they declare."""
        while chunk := packed.read(_CHUNK):
            self._unpacked_bytes += len(chunk)
            if self._unpacked_bytes > MAX_LOG_BYTES:
                raise _too_large()
            yield chunk

    def _write(self, chunks: Iterable[bytes]) -> Path:
        if self._folder is None:
            self._folder = Path(self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="bakeoff-log-")))
        self._files += 1
        path, size = self._folder / str(self._files), 0
        with path.open("wb") as file:
            for chunk in chunks:
                size += file.write(chunk)
                if size > MAX_LOG_BYTES:
                    raise _too_large()
        return path


def _too_large() -> _Refused:
    return _Refused("is over 500 MB as text: give only the failed job's log, or its last part.")


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_HEAD_BYTES)


def _chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(partial(file.read, _CHUNK), b"")


def _logs_among(members: list[zipfile.ZipInfo]) -> list[zipfile.ZipInfo]:
    """In order. GitHub stores each job whole as `0_job.txt`, and again step by step in the folder `job`."""
    paths = {member: PurePosixPath(member.filename) for member in members if member.filename and not member.is_dir()}
    whole_jobs = {
        (path.parent, _letters(job[1])) for path in paths.values() if (job := _GITHUB_JOB_FILE.fullmatch(path.name))
    }

    def is_log(path: PurePosixPath) -> bool:
        repeated = bool(path.parent.name) and (path.parent.parent, _letters(path.parent.name)) in whole_jobs
        picture = (mimetypes.guess_type(path.name)[0] or "").startswith(("image/", "video/", "font/"))
        return not (repeated or picture or path.name.startswith(("._", ".DS_Store")))

    def step_10_after_step_9(member: zipfile.ZipInfo) -> str:
        return re.sub(r"\d+", lambda number: number[0].zfill(9), member.filename)

    return sorted((member for member, path in paths.items() if is_log(path)), key=step_10_after_step_9)


def _letters(name: str) -> str:
    """A job's name loses different punctuation as a file's name and as a folder's."""
    return "".join(filter(str.isalnum, name))


def _continued_lines_joined(path: Path) -> Iterator[bytes]:
    """GitLab's `01O+` says that the line before, if it is of stream `01O` too, had not ended."""
    stream, line_end = None, b""
    with path.open("rb") as file:
        for line in iter(partial(file.readline, _CHUNK), b""):
            stamp = _GITLAB_STAMP.match(line)
            if stamp and stamp[2] == b"+" and stamp[1] == stream:
                line, line_end = line[stamp.end() :], b""
            stream = stamp[1] if stamp else None if line_end else stream
            yield line_end + line.removesuffix(b"\n")
            line_end = b"\n" if line.endswith(b"\n") else b""
    yield line_end
