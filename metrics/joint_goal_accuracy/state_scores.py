"""Joint goal accuracy, last-turn accuracy and slot F1 over dialogue states."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

State = Mapping[str, Any]
SPELLINGS = {"center": "centre", "theater": "theatre", "&": "and"}  # of single words
SYNONYMS = {"free": "yes", "donotcare": "dontcare", "none": "", "notmentioned": ""}  # of whole values
_WORD = re.compile(r"(?:[^\W_]|(?<=\d)[.:](?=\d)|^-(?=\d))+|&")
_TIME = re.compile(r"(\d{1,2})(?::(\d\d)|\.(\d\d)(?=[ap]m))?([ap]m)?")


@lru_cache(maxsize=1 << 16)
def value_key(value: str) -> str:
    """A value without case, spacing, punctuation or a leading "the", and a time as HH:MM. No value gives ""."""
    words = _WORD.findall(unicodedata.normalize("NFKC", value).casefold().strip())
    words = words[1:] if words[:1] == ["the"] and len(words) > 1 else words
    key = "".join(SPELLINGS.get(word, word) for word in words)
    if (time := _TIME.fullmatch(key)) and (time[2] or time[4]):
        hour = int(time[1])
        if time[4] and hour <= 12:
            hour = hour % 12 + 12 * (time[4] == "pm")
        return f"{hour:02}:{time[2] or time[3] or '00'}"
    return SYNONYMS.get(key, key) if key else value.strip()


def _gold(state: State) -> dict[str, set[str]]:
    listed = {slot: value if isinstance(value, list) else [value] for slot, value in state.items() if value is not None}
    keys = {slot: {value_key(v) for value in listed[slot] for v in str(value).split("|")} - {""} for slot in listed}
    return {slot: values for slot, values in keys.items() if values}


def _predicted(state: State) -> dict[str, str]:
    """A prediction gets no alternatives: "a|b" is one value."""
    keys = {slot: value_key(str(value)) for slot, value in state.items() if value is not None}
    return {slot: key for slot, key in keys.items() if key}


def as_dialogues(items: Sequence[Any]) -> list[list[State]]:
    """Each item is a dialogue's list of states; a bare state counts as a dialogue of one turn."""
    dialogues = [[item] if isinstance(item, Mapping) else item for item in items]
    for index, states in enumerate(dialogues):
        if not isinstance(states, list | tuple) or not all(isinstance(state, Mapping) for state in states):
            raise ValueError(f"dialogue {index} must be a list of states, each a mapping from slot to value")
    return dialogues


def _scores(counts: Counter[str]) -> dict[str, float]:
    return {
        "f1": 2 * counts["right"] / max(counts["predicted"] + counts["gold"], 1),
        "precision": counts["right"] / max(counts["predicted"], 1),
        "recall": counts["right"] / max(counts["gold"], 1),
    }


def joint_goal_accuracy(predictions: Sequence[Any], references: Sequence[Any]) -> dict[str, Any]:
    """Each argument has, for each dialogue, the state after each user turn."""
    if len(predictions) != len(references):
        raise ValueError(f"{len(predictions)} predicted dialogues, but {len(references)} references")
    slots: dict[str, Counter[str]] = defaultdict(Counter)
    turns, last = [], []
    for index, (guesses, golds) in enumerate(zip(as_dialogues(predictions), as_dialogues(references))):
        if len(guesses) != len(golds):
            raise ValueError(f"dialogue {index} has {len(guesses)} predicted states, but {len(golds)} references")
        for guess, gold, raw_guess, raw_gold in zip(map(_predicted, guesses), map(_gold, golds), guesses, golds):
            wrong = 0
            for slot in guess.keys() | gold.keys():
                same = slot in guess and slot in gold and raw_guess[slot] == raw_gold[slot]
                right = same or guess.get(slot) in gold.get(slot, ())
                slots[slot].update(right=right, wrong=not right, predicted=slot in guess, gold=slot in gold)
                wrong += not right
            turns.append(not wrong)
        last += turns[-1:] if golds else []
    if not turns:
        raise ValueError("there are no states to score")
    return {
        "jga": sum(turns) / len(turns),
        "last_turn_jga": sum(last) / len(last),
        **{f"slot_{name}": score for name, score in _scores(sum(slots.values(), Counter())).items()},
        "turns": len(turns),
        "slots": {
            slot: {"accuracy": 1 - counts["wrong"] / len(turns), **_scores(counts), "support": int(counts["gold"])}
            for slot, counts in sorted(slots.items())
        },
    }
