"""JSON that people edit: read with their usual slips, with the line of any part, and written a line an item."""

import json
import os
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from .errors import InputError

MOST_BYTES = 64 << 20
Steps = Sequence[str | int]  # the keys and indices that lead to a part of a document

# Strings are matched too, so that nothing inside one is taken for a slip.
_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
_SLIP = re.compile(rf'{_STRING}|[“”](?P<curly>[^"“”\n]*+)[“”"]|(?P<idle>//.*|/\*(?s:.*?)(?:\*/|\Z)|\u00a0)')
_TRAILING_COMMA = re.compile(rf"{_STRING}|(?P<idle>,)(?=\s*+[\]}}])")
_GAP = re.compile(r"[\s,:]*")
_YAML = re.compile(r"\s*(?:---|#|- |\w+:)")
_FIXES = {
    "Expecting ','": "a comma or a closing bracket is probably missing here or on the line before",
    "Expecting ':'": "put a colon after the key, and a list's items in [ ]",
    "Expecting property name": 'put the key in double quotes, as in "name", or remove a doubled comma',
    "Expecting value": "put text in double quotes, write true and false in lower case, or remove a doubled comma",
    "Invalid control character": "a closing double quote is probably missing",
    "Unterminated string": "a closing double quote is probably missing",
    "Invalid \\": "write a backslash as two",
    "Extra data": "there is probably one closing bracket too many",
}


class Fields(dict[str, Any]):
    """An object, and the keys that it has twice, of which JSON would keep only the last."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.repeated: list[str] = []
        if len(self) < len(pairs):
            self.repeated = [key for key, count in Counter(key for key, _ in pairs).items() if count > 1]


class JsonFile:
    """Takes UTF-8 or UTF-16, trailing commas, comments and curly quotes. A decimal stays the text that was typed."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        with open(path, "rb") as file:
            data = file.read(MOST_BYTES + 1)
        if len(data) > MOST_BYTES:
            raise InputError(f"{path}: an ontology or schema may have at most {MOST_BYTES >> 20} MB")
        try:
            typed = data.decode(json.detect_encoding(data))
            self._text = _TRAILING_COMMA.sub(_mended, _SLIP.sub(_mended, typed))
            self.content = json.loads(self._text, object_pairs_hook=Fields, parse_float=str, parse_constant=str)
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            raise InputError(f"{path}, line {line}: not UTF-8 text; save the file again as UTF-8") from None
        except json.JSONDecodeError as error:
            raise InputError(f"{path}, line {error.lineno}: not valid JSON; {_likely_fix(error)}") from None
        except (RecursionError, ValueError):
            raise InputError(f"{path}: nested too deeply, or with too long a number, to be an ontology") from None

    def line(self, steps: Steps) -> int:
        """The line on which a part starts: for a field, that of its key."""
        start = inside = self._past_gap(0)
        for step in steps:
            start = self._past_gap(inside + 1)
            if isinstance(step, int):
                for _ in range(step):
                    start = self._read(start)[1]
                inside = start
            else:
                key, inside = self._read(start)
                while key != step:
                    start = self._read(inside)[1]
                    key, inside = self._read(start)
        return self._text.count("\n", 0, start) + 1

    def _read(self, start: int) -> tuple[Any, int]:
        """The key or value at `start`, and where the next begins."""
        value, end = json.JSONDecoder().raw_decode(self._text, start)
        return value, self._past_gap(end)

    def _past_gap(self, start: int) -> int:
        gap = _GAP.match(self._text, start)
        return gap.end() if gap else start


def _mended(found: re.Match[str]) -> str:
    if found.lastgroup == "curly":
        return f'"{found["curly"]}"'
    if found.lastgroup == "idle":
        return " " + "\n" * found[0].count("\n")
    return found[0]


def _likely_fix(error: json.JSONDecodeError) -> str:
    if not error.doc.strip():
        return 'the file is empty, and the least that it needs is {"slots": ["a_name"]}'
    if _YAML.match(error.doc):
        return "this looks like YAML, and a schema must be JSON"
    if not error.doc[error.pos :].strip():
        return "the file ends before its last brackets are closed"
    return next((fix for message, fix in _FIXES.items() if error.msg.startswith(message)), error.msg)


def json_lines(part: Any, depth: int = 0) -> str:
    """JSON with a line for each value and example, so that an edit is the moving or deleting of lines."""
    if not part or not isinstance(part, dict | list) or depth == 4:
        return json.dumps(part, ensure_ascii=False)
    if isinstance(part, dict):
        brackets, items = "{}", [f'"{key}": {json_lines(value, depth + 1)}' for key, value in part.items()]
    else:
        brackets, items = "[]", [json_lines(item, depth + 1) for item in part]
    indent = "\n" + "  " * depth
    return brackets[0] + ",".join(f"{indent}  {item}" for item in items) + indent + brackets[1]
