"""A file or a pipe as lines of text."""

import codecs
import gzip
import io
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property, partial
from pathlib import Path

from charset_normalizer import from_bytes

from nezaket.errors import InputError

STANDARD_STREAM = Path("-")
MAX_LINE_CHARACTERS = 10_000_000
MAX_UNPACKED_BYTES = 2**30
MAX_PACKING_RATIO = 200
"""A gzip file may unpack to more than MAX_UNPACKED_BYTES only below this ratio."""

_HEAD_BYTES = 2**20
_ENCODINGS = ["utf_8", "utf_16", "cp1254"]
_SURELY_UTF8 = re.compile("|".join("çğıöşüİ").encode() + b"|\xf0\x9f|\xe2\x80")
"""Turkish letters, emoji and curly quotes in UTF-8: proof that a file is not Windows-1254."""


class _Stream(io.RawIOBase):
    """Unpacks, and lets the first bytes be looked at without using them up."""

    def __init__(self, file: "io.BufferedReader[io.FileIO]", live: bool) -> None:
        self._file, self._live, self._given = file, live, 0
        packed = file.peek(2)[:2] == b"\x1f\x8b"
        self._content = gzip.GzipFile(fileobj=file) if packed else file
        head = more = self.next(_HEAD_BYTES)
        while more and b"\n" not in more and len(head) < _HEAD_BYTES:  # A pipe's first whole line.
            head += (more := self.next(_HEAD_BYTES))
        self.head = self._unread = head

    def next(self, size: int) -> bytes:
        try:
            content = self._content.read1(size) if self._live else self._content.read(size)
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise InputError(f"the gzip data is cut short or damaged ({error})") from None
        self._given += len(content)
        too_large = self._given > MAX_UNPACKED_BYTES and not self._live
        if too_large and self._given > MAX_PACKING_RATIO * self._file.tell():
            raise InputError(
                f"it unpacks to over 1 GiB and {MAX_PACKING_RATIO} times its size; unpack it first"
            )
        return content

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        content = self._unread[: len(buffer)] or self.next(len(buffer))
        self._unread = self._unread[len(buffer) :]
        buffer[: len(content)] = content
        return len(content)


class Source:
    def __init__(self, path: Path, encoding: str | None, closing: ExitStack) -> None:
        self.path, self._encoding = path, encoding
        self.live = path == STANDARD_STREAM or not path.is_file()
        raw = io.FileIO(0, closefd=False) if path == STANDARD_STREAM else io.FileIO(path)
        self.file = io.BufferedReader(raw, 2**16)
        if not self.live:  # Closing a pipe would wait for the thread that is reading it.
            closing.enter_context(self.file)
        self._stream = _Stream(self.file, self.live)
        self.head = self._stream.head
        self.head_is_all = not self.live and len(self.head) < _HEAD_BYTES

    @cached_property
    def encoding(self) -> str:
        if self._encoding:
            return self._encoding
        sample = self._telling_sample()
        matches = from_bytes(
            sample, threshold=100, cp_isolation=_ENCODINGS, preemptive_behaviour=False
        )
        fitting = {name for match in matches for name in match.could_be_from_charset}
        encoding = next((name for name in _ENCODINGS if name in fitting), None)
        if encoding is None or (encoding == "cp1254" and _SURELY_UTF8.search(sample)):
            raise InputError(
                "it is not wholly UTF-8, UTF-16 or Windows-1254 text; it may be binary, cut short "
                "or of mixed encodings. If it is text, name its encoding with --encoding"
            )
        return encoding

    def _telling_sample(self) -> bytes:
        """The first stretch that is not plain ASCII, ending on a whole character."""
        sample, whole = self.head, self.head_is_all or (self.live and len(self.head) < 4096)
        if sample.isascii() and not (whole or self.live):
            with self.reopened() as again:
                stretches = iter(partial(again._stream.next, _HEAD_BYTES), b"")
                sample = next((each for each in stretches if not each.isascii()), b"")
                sample, whole = sample + again._stream.next(4096), len(sample) < _HEAD_BYTES
        # Two ASCII bytes at an even offset start a character in each of the encodings.
        ends = (i for i in range(len(sample) - 2 & ~1, 0, -2) if sample[i : i + 2].isascii())
        return sample if whole else sample[: next(ends, 0)]

    @cached_property
    def head_text(self) -> str:
        try:
            return self.head.decode(self.encoding, "ignore").removeprefix("\ufeff")
        except LookupError:
            raise InputError(f"{self.encoding!r} is not an encoding; try utf-8 or cp1254") from None

    @property
    def from_excel(self) -> bool:
        """Excel never saves UTF-8 without a mark."""
        return self.head.startswith(codecs.BOM_UTF8) or codecs.lookup(self.encoding).name != "utf-8"

    def check_is_text(self) -> None:
        if self.head_text[:200].count("\0") > 1:
            raise InputError("it is binary, not text; if it is UTF-16, give --encoding utf-16-le")

    def pieces(self, size: int | None = None) -> Iterator[str]:
        """The text line by line, or else in pieces of `size` characters."""
        text = io.TextIOWrapper(io.BufferedReader(self._stream, 2**16), self.encoding, newline="")
        read = partial(text.read, size) if size else partial(text.readline, MAX_LINE_CHARACTERS + 1)
        number = 0
        try:
            for number, piece in enumerate(iter(read, ""), 1):
                if len(piece) > MAX_LINE_CHARACTERS:
                    raise InputError(f"line {number} has over {MAX_LINE_CHARACTERS:,} characters")
                yield piece.removeprefix("\ufeff") if number == 1 else piece
        except UnicodeError as error:
            before = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
            place = "part of it" if size else f"line {number + before.count(10) + 1}"
            raise InputError(
                f"{place} is not {self.encoding}; the file may be cut short, or need --encoding"
            ) from None

    def share_read(self, line: int) -> float | None:
        return None if self.live else self.file.tell() / (os.fstat(self.file.fileno()).st_size or 1)

    @contextmanager
    def reopened(self) -> Iterator["Source"]:
        """The same file from its start, for a look ahead."""
        with ExitStack() as closing:
            yield Source(self.path, vars(self).get("encoding"), closing)
