"""Between Python's classes and pace's JSON, going by the classes' own annotations."""

import dataclasses
import json
import os
from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime
from enum import Enum
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, TypeAlias, TypeVar, get_args, get_origin, get_type_hints

from . import _pace

T = TypeVar("T")
StrPath: TypeAlias = str | os.PathLike[str]
Progress: TypeAlias = Callable[[bytes], bool]


class Word(str, Enum):
    """An enum whose members equal, and print as, their names in JSON."""

    __str__ = str.__str__


def call(
    result: type[T], request: Mapping[str, Any], handle: _pace.Handle | None = None, progress: Progress | None = None
) -> T:
    """Carries out one request of request.schema.json."""
    value: T = _decode(result, json.loads(_pace.call(handle, encode(request), progress)))
    return value


def _plain(value: Any) -> object:
    if fields := getattr(value, "__dataclass_fields__", None):
        return {name: getattr(value, name) for name in fields}
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Sequence) and not isinstance(value, bytes | bytearray):
        return list(value)
    raise TypeError(f"pace cannot take a value of type {type(value).__name__}")


encode = json.JSONEncoder(default=_plain, check_circular=False).encode


def _decode(hint: Any, value: Any) -> Any:
    return None if value is None else _decoder(hint)(value)


@cache
def _decoder(hint: Any) -> Callable[[Any], Any]:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is UnionType:
        return _decoder([argument for argument in arguments if argument is not NoneType][-1])
    if origin in (tuple, Sequence):
        return lambda items: tuple(_decode(arguments[0], item) for item in items)
    if origin is Mapping:
        return lambda items: {key: _decode(arguments[1], item) for key, item in items.items()}
    if origin is os.PathLike:
        return Path
    if hint is datetime:
        return _time
    if hint is date:
        return date.fromisoformat
    if isinstance(hint, type) and dataclasses.is_dataclass(hint):
        return _record_decoder(hint)
    return hint if hint is not Any else lambda value: value


def _record_decoder(record: type[Any]) -> Callable[[Any], Any]:
    fields = dataclasses.fields(record)
    # The base of a union has a tag with no value, and each of its subclasses gives it one.
    if tag := next((field.name for field in fields if not field.init and not hasattr(record, field.name)), ""):
        variants = {getattr(variant, tag): variant for variant in record.__subclasses__()}
        return lambda data: _decode(variants[data[tag]], data)
    hints = get_type_hints(record)
    hints = {field.name: hints[field.name] for field in fields if field.init}
    return lambda data: record(**{name: _decode(hints[name], item) for name, item in data.items() if name in hints})


def _time(text: str) -> datetime:
    # Python 3.10 reads neither the `Z` nor nanoseconds.
    seconds, _, fraction = text.removesuffix("Z").partition(".")
    return datetime.fromisoformat(f"{seconds}.{fraction:0<6.6}+00:00")
