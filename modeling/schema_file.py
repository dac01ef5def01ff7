"""Checks an ontology or an SGD schema, and gives either as the plain fields of the ontology's format."""

import difflib
import os
import reprlib
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from .errors import InputError
from .parsing import KINDS
from .schema_json import Fields, JsonFile, Steps

FORMAT_VERSION = 2
MOST_SLOTS = 10_000

Document = dict[str, Any]
T = TypeVar("T")
Check = Callable[[Any, Steps], T]

_FLAGS = {"true": True, "yes": True, "false": False, "no": False}
_OTHER_WORDS = {  # what people write for each key and kind
    "name": "slot id title",
    "kind": "type",
    "values": "options choices enum possible_values",
    "text": "value",
    "variants": "synonyms aliases",
    "sensitive": "private secret",
    "multiple": "list multi",
    "ignore": "exclude skip",
    "open": "text string str free name",
    "closed": "categorical category enum choice list",
    "number": "int integer float numeric count",
    "money": "price currency amount",
}


_INSTEAD = {  # of a kind that others have
    **dict.fromkeys(("bool", "boolean"), 'give it "kind": "closed" and "values": ["yes", "no"]'),
    **dict.fromkeys(("datetime", "date-time", "timestamp"), "give the date and the time a slot each"),
    "array": 'give it the kind of its items, and "multiple": true',
}
_EXAMPLE = '{"slots": [{"name": "day", "kind": "date"}]}'


class _MistakeError(Exception):
    def __init__(self, steps: Steps, message: str) -> None:
        super().__init__(message)
        self.steps = steps


def service_slot(service: str, slot: str) -> str:
    return slot if slot.startswith(f"{service}-") else f"{service}-{slot}"


def read_document(source: object) -> Document:
    """`source` is a file, a folder with an ontology.json, or what such a file holds."""
    file, places = None, ["the schema"]
    if isinstance(source, str | os.PathLike):
        path = os.path.join(source, "ontology.json") if os.path.isdir(source) else os.fspath(source)
        file, places = JsonFile(path), [path]
    try:
        return _document(file.content if file else source)
    except _MistakeError as mistake:
        if file:
            places.append(f"line {file.line(mistake.steps)}")
        for key, index in zip(mistake.steps, mistake.steps[1:]):
            if isinstance(key, str) and isinstance(index, int):
                places.append(f"{key.removesuffix('s')} {index + 1}")
        raise InputError(f"{', '.join(places)}: {mistake}") from None


def _document(content: Any) -> Document:
    listed = isinstance(content, list | tuple)
    entries = content if listed else [content]
    if any(isinstance(entry, Mapping) and "service_name" in entry for entry in entries):
        services = _list_of(_service)(content, ()) if listed else [_service(content, ())]
        document = {part: [item for service in services for item in service[part]] for part in ("slots", "intents")}
    elif listed:
        document = {"slots": _list_of(_slot)(content, ())}
    else:
        document = _ontology(content)
    if len(document["slots"]) > MOST_SLOTS:
        raise _MistakeError((), f"it has {len(document['slots']):,} slots, and may have at most {MOST_SLOTS:,}")
    return document


def _ontology(content: Any) -> Document:
    if isinstance(content, Mapping):
        version = _whole_number(content.get("format_version", 1), ("format_version",))
        if version > FORMAT_VERSION:
            raise _MistakeError(("format_version",), "it has a newer format; upgrade Dialotope to read it")
        names_slots = difflib.get_close_matches("slots", [str(key).lower() for key in content])
        if not names_slots or isinstance(content.get("slots"), Mapping):
            raise _MistakeError((), f"expected a list of slots, as in {_EXAMPLE}")
    checks = {"format_version": _whole_number, "ignore": _texts, "slots": _list_of(_slot), "intents": _list_of(_intent)}
    return _fields(content, (), checks, needed=["slots"])


def _slot(entry: Any, steps: Steps) -> Document:
    if isinstance(entry, str):
        return {"name": _name(entry, steps)}
    checks = {"name": _name, "domain": _text, "values": _list_of(_value), "examples": _list_of(_example)}
    return _fields(entry, steps, checks | _TRAITS, needed=["name"])


def _value(entry: Any, steps: Steps) -> Document:
    if not isinstance(entry, Mapping):
        return {"text": _text(entry, steps)}
    return _fields(entry, steps, {"text": _text, "count": _whole_number, "variants": _texts}, needed=["text"])


def _example(entry: Any, steps: Steps) -> Document:
    if not isinstance(entry, Mapping):  # a value alone
        value = _name(entry, steps)
        return {"text": value, "start": 0, "end": len(value)}
    checks = {"text": _text, "start": _whole_number, "end": _whole_number, "question": _text}
    example = _fields(entry, steps, checks, needed=["text", "start", "end"])
    text, start, end = example["text"], example["start"], example["end"]
    if not start < end <= len(text):
        message = f"{start} to {end} is not inside the example {text[:50]!r}; correct them, or delete the example"
        raise _MistakeError(steps, message)
    return example


def _intent(entry: Any, steps: Steps) -> Document:
    if isinstance(entry, str):
        return {"name": _name(entry, steps)}
    checks = {"name": _name, "description": _text, "count": _whole_number, "examples": _texts, "slots": _list_of(_name)}
    return _fields(entry, steps, checks, needed=["name"])


def _service(entry: Any, steps: Steps) -> Document:
    """The slots and intents of a service of an SGD schema."""
    checks = {"service_name": _name, "slots": _list_of(_service_slot), "intents": _list_of(_service_intent)}
    service = _fields(entry, steps, checks, needed=["service_name", "slots"], others=True)
    domain, intents = service["service_name"], service.get("intents", [])
    for intent in intents:
        intent["slots"] = [service_slot(domain, name) for name in intent["slots"]]
    taken = {name for intent in intents for name in intent["slots"]}
    slots = [slot | {"name": service_slot(domain, slot["name"]), "domain": domain} for slot in service["slots"]]
    return {"slots": [slot for slot in slots if slot["name"] in taken or not taken], "intents": intents}


def _service_slot(entry: Any, steps: Steps) -> Document:
    checks = {"name": _name, "is_categorical": _flag, "possible_values": _list_of(_value)}
    slot = _fields(entry, steps, checks | _TRAITS, needed=["name"], others=True)
    slot["values"] = slot.pop("possible_values", [])
    if slot.pop("is_categorical", False):
        slot["kind"] = "closed"
    return slot


def _service_intent(entry: Any, steps: Steps) -> Document:
    def names(slots: Any, steps: Steps) -> list[str]:  # optional slots come with their defaults
        return _list_of(_name)(list(map(str, slots)) if isinstance(slots, Mapping) else slots, steps)

    checks = {"name": _name, "description": _text, "required_slots": names, "optional_slots": names}
    intent = _fields(entry, steps, checks, needed=["name"], others=True)
    intent["slots"] = intent.pop("required_slots", []) + intent.pop("optional_slots", [])
    return intent


def _fields(
    entry: Any, steps: Steps, checks: Mapping[str, Any], needed: Iterable[str], others: bool = False
) -> Document:
    """An object's fields, each through its check. With `others`, a key is unknown only if it looks misspelt."""
    if not isinstance(entry, Mapping):
        raise _expected("an object in { }", entry, steps)
    fields = {}
    for typed, value in entry.items():
        key, place = str(typed).strip().lower(), (*steps, str(typed))
        if key in fields or (isinstance(entry, Fields) and typed in entry.repeated):
            raise _MistakeError(place, f"the key {key!r} is there twice; join the two")
        if key in checks:
            if value is not None:
                fields[key] = checks[key](value, place)
            continue
        is_note = key.startswith(("_", "$"))
        if not is_note and (not others or difflib.get_close_matches(key, checks, cutoff=0.85)):
            raise _MistakeError(place, f"unknown key {reprlib.repr(typed)}; {_suggestion(key, checks)}")
    for key in needed:
        if key not in fields:
            raise _MistakeError(steps, f"the field {key!r} is missing")
    return fields


def _suggestion(word: str, known: Iterable[str]) -> str:
    known = list(known)
    meant = [name for name in known if word in _OTHER_WORDS.get(name, "").split()]
    meant = meant or difflib.get_close_matches(word, known, n=1)
    return f"did you mean {meant[0]!r}?" if meant else f"use one of {', '.join(known)}"


def _expected(what: str, found: Any, steps: Steps) -> _MistakeError:
    shown = "an object" if isinstance(found, Mapping) else reprlib.repr(found)
    key = f" for {steps[-1]!r}" if steps and isinstance(steps[-1], str) else ""
    return _MistakeError(steps, f"expected {what}{key}, not {shown}")


def _list_of(check: Check[T]) -> Check[list[T]]:
    def checked(items: Any, steps: Steps) -> list[T]:
        if not isinstance(items, list | tuple):
            raise _expected("a list in [ ]", items, steps)
        return [check(item, (*steps, index)) for index, item in enumerate(items)]

    return checked


def _text(value: Any, steps: Steps) -> str:
    if not isinstance(value, str | int | float):
        raise _expected("text in double quotes", value, steps)
    return str(value)


def _name(value: Any, steps: Steps) -> str:
    name = _text(value, steps).strip()
    if not name:
        raise _expected("some text", value, steps)
    return name


def _whole_number(value: Any, steps: Steps) -> int:
    digits = str(value) if isinstance(value, str | int) else ""
    if not digits.isdecimal() or len(digits) > 18:
        raise _expected("a whole number", value, steps)
    return int(digits)


def _flag(value: Any, steps: Steps) -> bool:
    word = str(value).strip().lower() if isinstance(value, str | bool) else ""
    if word not in _FLAGS:
        raise _expected("true or false", value, steps)
    return _FLAGS[word]


def _kind(value: Any, steps: Steps) -> str:
    kind = _text(value, steps).strip().lower()
    if kind not in KINDS:
        advice = _INSTEAD.get(kind) or _suggestion(kind, KINDS)
        raise _MistakeError(steps, f"unknown kind {reprlib.repr(value)}; {advice}")
    return kind


_texts = _list_of(_text)
_TRAITS = {"kind": _kind, "description": _text, "multiple": _flag, "sensitive": _flag}  # also on an SGD slot
