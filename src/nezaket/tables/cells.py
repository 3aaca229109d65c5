"""Values as text, for formats that have no types."""

import datetime
import re
from typing import Any

import simplejson

_ENCODER = simplejson.JSONEncoder(
    ensure_ascii=False, ignore_nan=True, encoding=None, default=lambda value: as_text(value)
)

# A spreadsheet reads a CSV cell that starts with = + - or @ as a formula. Most such cells are
# numbers, handles and dashes, which must come out as they went in, so after + - or @ only these
# count: a call at the start, a call given a string, a cell or another call, DDE, and arithmetic.
_FORMULA_START = re.compile(r"\s*(?:=|[-+@][\s\-+@=(]*[^\W\d][\w.]*\(|[-+][\d.,]+[+*^][\d(])")
_CALL = re.compile(r"\w\(")
_ARGUMENT = re.compile(r'"|\w\(|\b[A-Za-z]{1,3}\$?\d+[,;:&)]')
_DDE = re.compile(r"\w\|[^|!]*!")


def to_json(value: Any) -> str:
    """Decimals keep every digit that they were read with."""
    text: str = _ENCODER.encode(value)
    return text


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, dict | list | tuple | bool):
        return to_json(value)
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    return value.hex() if isinstance(value, bytes) else str(value)


def encodable(text: str) -> str:
    """Half of a surrogate pair, which JSON can hold and UTF-8 cannot, is spelled as an escape."""
    return text.encode(errors="backslashreplace").decode()


def would_run_as_formula(text: str) -> bool:
    if text.lstrip()[:1] not in ("=", "+", "-", "@"):
        return False
    call = _CALL.search(text)
    return bool(
        _FORMULA_START.match(text)
        or (call and _ARGUMENT.search(text, call.end()))
        or _DDE.search(text)
    )
