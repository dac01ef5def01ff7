"""Repairs state labels that omit updates, or give them late, with a tracker that was trained on them briefly."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..datasets_scripts.dialogue import USER, Dialogue
from ..modeling.steps import Memory


def relabel(pipeline: Any, dialogues: Sequence[Dialogue]) -> list[Dialogue]:
    """Every gold update stands. The tracker's own are added where gold has no value for the slot.

    Annotators overlook an update far more often than they invent one, and a tracker learns the rule from the turns in
    which they did not. Each turn is tracked from the repaired state before it.
    """
    repaired = [replace(dialogue, turns=list(dialogue.turns)) for dialogue in dialogues]
    memories = [Memory() for _ in dialogues]
    for index in range(max(len(dialogue.turns) for dialogue in dialogues)):
        active = [at for at, dialogue in enumerate(dialogues) if index < len(dialogue.turns)]
        turns = [dialogues[at].turns[index] for at in active]
        held = [memories[at].state for at in active]
        pipeline.track([[{"speaker": turn.speaker, "text": turn.text}] for turn in turns], [memories[at] for at in active])
        for at, turn, before in zip(active, turns, held):
            if turn.speaker == USER and turn.state is not None:
                added = {slot: value for slot, value in memories[at].state.items() if slot not in turn.state}
                repaired[at].turns[index] = replace(turn, state=added | turn.state)
                state = {slot: value.split("|")[0] for slot, value in (added | turn.state).items()}
                memories[at].changed = frozenset(slot for slot in state if before.get(slot) != state[slot])
                memories[at].state = dict(sorted(state.items(), key=lambda item: item[0] in memories[at].changed))
    return repaired
