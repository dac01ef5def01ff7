"""The second step: turns a table's rows into messages, under its layout."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ..dialogue import SPLITS, SYSTEM, InputError
from .layout import Layout
from .names import NAME, OPENS, PARENT
from .positions import NO_POSITION
from .rows import Row, first_filled
from .speakers import BY_FLAG, BY_NAME, Speaker
from .summary import Summary
from .texts import clean, is_command

_MOST_REMEMBERED = 10_000
Fields = tuple[Any, ...]  # of a `Message`, as a plain tuple, which is much quicker to make and to store


class Run(NamedTuple):
    """Messages of one conversation that follow each other in the file."""

    key: str
    parent: str  # the key of the run that it replies to, if any
    name: str
    split: str | None
    intent: str | None
    messages: list[Fields]


class MessageReader:
    def __init__(self, layout: Layout, summary: Summary) -> None:
        self.layout, self.summary = layout, summary
        self.has_open_sides = False
        self.staff: set[str] = set()  # who wrote private notes
        self._known = set(layout.table.columns())
        self._usual_text = layout.texts[0]
        self._cues = layout.speakers.columns()
        self._judged: dict[tuple[str | None, ...], Speaker] = {}

    def runs(self, longest: int) -> Iterator[Run]:
        """Reads the whole table. A run that reaches `longest` messages goes on in another."""
        layout, table = self.layout, self.layout.table
        key_of, position_of = layout.grouping.key, layout.positions.of
        has_positions = bool(layout.positions.time or layout.positions.counter)
        is_chained = layout.grouping.basis == "replies"  # where even a picture is a link in the chain
        table.sample, layout.conversations = [], []  # an input may have many files
        if layout.is_lone:
            longest = 0
        run = None
        run_key: str | None = None
        messages: list[Fields] = []
        for line, row in table.rows:
            try:
                if not table.has_header and not self._known.issuperset(row):
                    self._meet_columns(row)
                said = self._said(row)
                if not said and not is_chained:
                    continue
                key = key_of(row)
                if key != run_key or len(messages) >= longest:
                    if run:
                        yield run
                    run = self._begin(key, row, bool(said))
                    run_key, messages = key, run.messages
                is_placed = said and (has_positions or OPENS in row)
                number, seconds, time, day_first = position_of(row, key) if is_placed else NO_POSITION
                for side, person, text in said:
                    messages.append((line, side, person, text, number, seconds, time, day_first))
            except InputError as error:
                raise table.error(line, error) from None
        if run:
            yield run
        layout.positions.ordering.finish()

    def _meet_columns(self, row: Row) -> None:
        self.layout.add_columns([column for column in row if column not in self._known])
        if len(self._known) < _MOST_REMEMBERED:
            self._known.update(row)
        self._cues, self._judged = self.layout.speakers.columns(), {}

    def _said(self, row: Row) -> list[tuple[str, str, str]]:
        """The side, the person and the text of each message in a row."""
        said = []
        text = row.get(self._usual_text)
        if not text or text.isspace():
            text = first_filled(row, self.layout.texts)
        if text:
            values = tuple(map(row.get, self._cues))
            side, person, passed_as = self._judged.get(values) or self._judge(values)
            if text[0] == "/" and side != SYSTEM and is_command(text) and not self.layout.is_lone:
                passed_as = "bot command"
            if passed_as:
                self.summary.passed_rows[passed_as] += 1
                return []
            if text := clean(text):
                said.append((side, person, text))
        if self.layout.replies:
            answers = dict.fromkeys(clean(row.get(column, "")) for column in self.layout.replies)
            said += [(SYSTEM, "", answer) for answer in answers if answer.strip()]
        if not said:
            self.summary.passed_rows["textless row"] += 1
        return said

    def _judge(self, values: tuple[str | None, ...]) -> Speaker:
        speakers = self.layout.speakers
        row = {column: value for column, value in zip(self._cues, values) if value}
        speaker = speakers.judge(row)
        self.summary.add_speaker(speaker.side, speakers.label(row))
        self.has_open_sides |= speaker.side in (BY_NAME, BY_FLAG)
        if speaker.passed_as == "private note" and speaker.person:
            self.staff.add(speaker.person)
        if len(self._judged) > _MOST_REMEMBERED:
            self._judged.clear()
        self._judged[values] = speaker
        return speaker

    def _begin(self, key: str, row: Row, is_said: bool) -> Run:
        layout, basis = self.layout, self.layout.grouping.basis
        if not key and basis != "list" and is_said:
            raise InputError("the message has no conversation id; give it on every row, and merge no cells")
        return Run(
            key,
            parent=layout.grouping.parent(row) if basis == "replies" else "",
            name=key if basis == "id" else row.get(NAME, "") if basis == "list" else "",
            split=SPLITS.get(first_filled(row, layout.splits).lower()) if layout.splits else None,
            intent=row.get("intent" if layout.is_lone else f"{PARENT}intent") or None,
            messages=[],
        )
