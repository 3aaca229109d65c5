"""Builds dataclasses from parsed JSON or TOML, and names the first thing that does not fit."""

import dataclasses
import math
import typing
from typing import Any, TypeVar

from nezaket.errors import InputError

T = TypeVar("T")


def build(kind: type[T], value: object, where: str) -> T:
    built: T = _checked(kind, value, where)
    return built


def _checked(kind: Any, value: Any, where: str) -> Any:
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if type(None) in arguments:
        return None if value is None else _checked(arguments[0], value, where)
    if origin is typing.Literal:
        if value not in arguments:
            raise InputError(
                f"{where} should be one of {', '.join(arguments)}; found {value!r:.40}"
            )
        return value
    if isinstance(kind, type) and dataclasses.is_dataclass(kind) and isinstance(value, dict):
        return _dataclass(kind, value, where)
    if origin is list and isinstance(value, list):
        return [_checked(arguments[0], item, where) for item in value]
    if origin is dict and isinstance(value, dict):
        return {key: _checked(arguments[1], item, f"{where}: {key}") for key, item in value.items()}
    if kind is float and type(value) in (int, float) and abs(value) < math.inf:
        return float(value)
    if kind is not float and type(value) is kind:
        return value
    expected = "table" if dataclasses.is_dataclass(kind) else kind.__name__
    raise InputError(f"{where} should be a {expected}, found {value!r:.40}")


def _dataclass(kind: Any, value: dict[str, Any], where: str) -> Any:
    hints = typing.get_type_hints(kind)
    if unknown := value.keys() - hints.keys():
        raise InputError(f"{where} has the key {min(unknown)!r}; expected {', '.join(hints)}")
    for field in dataclasses.fields(kind):
        if field.name not in value and field.default is field.default_factory:
            raise InputError(f"{where} lacks {field.name}")
    return kind(**{name: _checked(hints[name], value[name], f"{where}: {name}") for name in value})
