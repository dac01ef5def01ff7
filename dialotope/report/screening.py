"""The one way by which log text reaches the page."""

import re
from collections import defaultdict
from dataclasses import replace

from ..datasets_scripts.dialogue import Dialogue, Turn
from ..ontology.findings import Findings
from ..ontology.mentions import Mention
from ..privacy.details import MASK
from ..privacy.masker import Masker, masked_id


class Screen:
    """Masks private details, and whatever else was said for a sensitive slot. Every offset is kept.

    A mention's turn and question are masked already, so the masker reads only the conversations that are held whole.
    """

    def __init__(self, findings: Findings, masker: Masker | None) -> None:
        self._masker = masker
        self._secrets: dict[int, set[str]] = defaultdict(set)
        sensitive = {slot.name for slot in findings.ontology.slots if slot.sensitive}
        for mention, slot in zip(findings.mentions, findings.mention_slots):
            if slot in sensitive and not mention.private:
                self._secrets[mention.dialogue].add(mention.text[mention.start : mention.end])

    def without_secrets(self, text: str, dialogue: int) -> str:
        if dialogue not in self._secrets:
            return text
        for secret in sorted(self._secrets[dialogue], key=len, reverse=True):
            text = re.sub(re.escape(secret), MASK * len(secret), text, flags=re.IGNORECASE)
        return text

    def user_turn(self, mention: Mention) -> str:
        return self.without_secrets(mention.text, mention.dialogue)

    def question(self, mention: Mention) -> str:
        return self.without_secrets(mention.question, mention.dialogue)

    def dialogues(self, dialogues: dict[int, Dialogue]) -> dict[int, Dialogue]:
        """By their places in the corpus, which an id that was masked then gives."""
        masked = list(dialogues.values())
        if self._masker is not None and masked:
            masked = self._masker(masked)
        screened = {}
        for number, dialogue in zip(dialogues, masked):
            turns = [Turn(turn.speaker, self.without_secrets(turn.text, number)) for turn in dialogue.turns]
            name = dialogue.id if dialogue.id == dialogues[number].id else masked_id(number)
            screened[number] = replace(dialogue, id=self.without_secrets(name, number), turns=turns)
        return screened
