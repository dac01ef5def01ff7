"""The third step: makes dialogues of messages, once each has its conversation, its place in it and its side."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from ...modeling.progress import with_progress
from ..dialogue import SYSTEM, USER, Dialogue, InputError, Turn
from . import options as limits
from .layout import Layout
from .messages import Fields, MessageReader, Run
from .names import side_of_role
from .options import ReadOptions
from .ordering import FIRST, Message
from .sides import Place, Sides
from .speakers import BY_FLAG, BY_NAME, PROMPT, unknown_speaker
from .spool import Spool
from .summary import Summary
from .voices import greets

Origin = TypeVar("Origin")
Said = TypeVar("Said", bound=Fields)
_LONGEST_WITHOUT_ID = 200  # turns
_LONGEST_RUN = 1000  # messages
_HOW_TO_GROUP = "name the column that tells conversations apart with --conversation-column, or pass that flag none"


def check_turns(count: int) -> None:
    if count > limits.MAX_DIALOGUE_TURNS:
        raise InputError(f"more than the limit of {limits.MAX_DIALOGUE_TURNS:,} turns in one dialogue")


def can_stream(layout: Layout) -> bool:
    """Whether each row or list is a whole dialogue as it stands, so that nothing later in the input can change it."""
    is_in_order = layout.grouping.basis == "list" and layout.positions.ordering.by == "file"
    return layout.is_lone or (is_in_order and not layout.speakers.people and not layout.options.speakers())


def streamed(layout: Layout, summary: Summary) -> Iterator[Dialogue]:
    """A model's log repeats a conversation at each request, longer each time. Only its last form is kept."""
    file, reader = _File(layout, summary, stem=""), MessageReader(layout, summary)
    held: Dialogue | None = None
    for run in reader.runs(longest=limits.MAX_DIALOGUE_TURNS + 1):
        dialogue = file.alone(run)
        if held and _is_continued_by(held, dialogue):
            summary.passed_rows["repeated message"] += len(held.turns)
        elif held:
            yield held
        held = dialogue if dialogue.turns else None
    if held:
        yield held


def _is_continued_by(earlier: Dialogue, later: Dialogue) -> bool:
    count = len(earlier.turns)
    return earlier.id == later.id and count < len(later.turns) and earlier.turns == later.turns[:count]


class Assembly(Generic[Origin]):
    """Takes the tables of any number of files, so that an agent is known by all the conversations of all of them."""

    def __init__(self, options: ReadOptions, summary: Summary) -> None:
        self.options, self.summary = options, summary
        self._spool: Spool | None = None
        self._files: list[tuple[Origin, _File]] = []
        self._staff: set[str] = set()
        self._has_open_sides = False

    def close(self) -> None:
        if self._spool:
            self._spool.close()

    def add(self, layout: Layout, origin: Origin, stem: str, folder: str) -> None:
        self._spool = self._spool or Spool()
        reader = MessageReader(layout, self.summary)
        # A thread that is known by its time goes on from one day's file to the next. Other ids are a file's own.
        scope = folder if layout.grouping.is_by_thread_time else str(len(self._files))
        rows = layout.table.rows = with_progress(layout.table.rows, "Gathering conversations", "rows")
        with closing(rows):  # so that the bar ends before any error is told
            self._spool.add(reader.runs(_LONGEST_RUN), len(self._files), scope)
        self._files.append((origin, _File(layout, self.summary, stem)))
        self._staff |= reader.staff
        self._has_open_sides |= reader.has_open_sides

    def drain(self) -> Iterator[tuple[Origin, Dialogue]]:
        """Every dialogue so far, in the order in which they began."""
        if self._spool is None:
            return
        with closing(self._spool) as spool:
            try:
                spool.finish()
            except InputError as error:
                chained = [file for _, file in self._files if file.layout.grouping.basis == "replies"]
                raise InputError(f"{chained[0].layout.table.label}: {error}; {_HOW_TO_GROUP}") from None
            sides = self._decide_sides(spool)
            for index, run in spool.conversations():
                origin, file = self._files[index]
                for dialogue in file.gathered(run, sides):
                    yield origin, dialogue
        sides.check_voices()
        for _, file in self._files:
            file.check_sides_meet()
        self._spool, self._files, self._has_open_sides = None, [], False

    def _decide_sides(self, spool: Spool) -> Sides:
        sides = Sides(self.options, self._staff, self.summary.inferences)
        if self._has_open_sides:
            for index, run in spool.conversations():
                _, file = self._files[index]
                sides.meet(file.ordered(run), file.place(run), file.layout.is_ticket)
            sides.decide()
            for person, side in sides.known.items():
                self.summary.add_speaker(side, person)
        return sides


def _with_one_opening(messages: list[Message]) -> list[Message]:
    """Each record of a conversation that comes in several may repeat its first message."""
    openings = {message.text: message for message in messages if message.seconds == FIRST}
    return [message for message in messages if message.seconds != FIRST or openings[message.text] is message]


@dataclass
class _File:
    """Makes the dialogues of one table."""

    layout: Layout
    summary: Summary
    stem: str
    conversations: int = 0
    dialogues: int = 0
    sides_seen: set[str] = field(default_factory=set)
    has_exchange: bool = False  # whether both sides meet in some dialogue

    def place(self, run: Run) -> Place:
        return Place(self.layout.table.label, self.layout.table.unit, run.name)

    def ordered(self, run: Run) -> list[Message]:
        messages = list(map(Message._make, run.messages))
        if self.layout.table.route and self.layout.grouping.basis == "id":
            messages = _with_one_opening(messages)
        try:
            check_turns(len(messages))
            return self.layout.positions.ordering.sort(messages)
        except InputError as error:
            raise InputError(f"{self.place(run).at(messages[0])}: {error}") from None

    def without_prompts(self, messages: list[Said], sides: list[str]) -> tuple[list[Said], list[str]]:
        """Where nobody else speaks for its side, "system" is that side."""
        if PROMPT not in sides:
            return messages, sides
        if not self.layout.speakers.has_other_agent and SYSTEM not in sides:
            return messages, [SYSTEM if side == PROMPT else side for side in sides]
        self.summary.passed_rows["system message"] += sides.count(PROMPT)
        kept = [message for message, side in zip(messages, sides) if side != PROMPT]
        return kept, [side for side in sides if side != PROMPT]

    def turns(self, messages: Sequence[Fields], sides: list[str]) -> list[Turn]:
        settled = self.layout.positions.clock.settled
        return [
            Turn(side, text, None, None, [], settled(time, day_first) if day_first else time)
            for side, (_, _, _, text, _, _, time, day_first) in zip(sides, messages)
        ]

    def alone(self, run: Run) -> Dialogue:
        """Of a run that is a whole conversation, whose rows must tell their own sides."""
        messages, sides = run.messages, [fields[1] for fields in run.messages]
        if BY_NAME in sides or BY_FLAG in sides or len(sides) > limits.MAX_DIALOGUE_TURNS:
            checked = self.ordered(run)  # which refuses too many turns
            unknown = next(message for message in checked if message.side in (BY_NAME, BY_FLAG))
            raise InputError(f"{self.place(run).at(unknown)}: {unknown_speaker(unknown.person)}")
        self.dialogues += 1
        turns = self.turns(*self.without_prompts(messages, sides))
        return Dialogue(run.name or str(self.dialogues), turns, run.split, run.intent)

    def gathered(self, run: Run, known: Sides) -> Iterator[Dialogue]:
        messages = self.ordered(run)
        messages, sides = self.without_prompts(messages, known.of(messages, self.layout.table.label))
        if not messages:
            return
        self.conversations += 1
        if not self.has_exchange:
            self.sides_seen.update(sides)
            self.has_exchange = USER in sides and SYSTEM in sides
        turns = self.turns(messages, sides)
        starts = self._customers_starts(messages, sides) if self.layout.may_hold_everyone else [0]
        name = run.name or (self.stem if self.layout.grouping.basis == "file" else "")
        for start, end in zip(starts, [*starts[1:], len(turns)]):
            self.dialogues += 1
            own_name = name if name and len(starts) == 1 else str(self.dialogues)
            yield Dialogue(own_name, turns[start:end], run.split, run.intent)

    def _customers_starts(self, messages: list[Message], sides: list[str]) -> list[int]:
        """Where nothing tells conversations apart, each customer has their own, if they come one at a time."""
        table = self.layout.table
        starts, latest = [0], ""
        customers: set[str] = set()
        for at, (message, side) in enumerate(zip(messages, sides)):
            if side != USER or message.person in ("", latest):
                continue
            if message.person in customers:
                raise table.error(message.line, f"several customers are in one conversation; {_HOW_TO_GROUP}")
            if customers:
                is_greeted = sides[at - 1] == SYSTEM and greets(messages[at - 1].text)
                starts.append(at - 1 if is_greeted else at)
            latest = message.person
            customers.add(latest)
        is_anonymous = all(map(side_of_role, customers)) and self.layout.grouping.basis == "file"
        if is_anonymous and SYSTEM in sides and len(messages) > _LONGEST_WITHOUT_ID:
            raise InputError(f"{table.label}: all {len(messages):,} messages would be one dialogue; {_HOW_TO_GROUP}")
        return starts

    def check_sides_meet(self) -> None:
        layout = self.layout
        has_two_sides = layout.has_turn_takers or (len(self.sides_seen) > 1 and layout.grouping.basis != "list")
        are_apart = has_two_sides and not self.has_exchange and self.conversations > 2
        if are_apart and not layout.options.conversation_column:
            cause = f"by {layout.grouping.description}, no conversation has both sides"
            raise InputError(f"{layout.table.label}: {cause}; {_HOW_TO_GROUP}")
