"""What a builder could use for a schema with no training, in place of the general tracker. Both run in batches."""

from collections.abc import Iterator, Sequence

import torch
from transformers import AutoModelForQuestionAnswering, AutoModelForSeq2SeqLM, AutoTokenizer

from dialotope import Dialogue
from dialotope.modeling.inference import chunks
from dialotope.modeling.names import spoken
from dialotope.modeling.schema import Slot
from dialotope.modeling.values import value_key

State = dict[str, str]
_TURNS_SHOWN = 4
_BATCH = 16
_ABSTAIN = '(If the question is unanswerable, say "unanswerable")'


def _questions(slots: Sequence[Slot], dialogue: Dialogue) -> Iterator[tuple[str, Slot]]:
    """The latest turns and a slot, for each slot at each user turn."""
    for index, _ in dialogue.user_turns():
        turns = dialogue.turns[max(0, index + 1 - _TURNS_SHOWN) : index + 1]
        context = "\n".join(f"{'Customer' if turn.speaker == 'user' else 'Agent'}: {turn.text}" for turn in turns)
        yield from ((context, slot) for slot in slots)


def _about(slot: Slot) -> str:
    return (slot.description or spoken(slot.name.removeprefix(f"{slot.domain}-"))).lower()


class Peer:
    """Asks for each slot at each user turn. No answer keeps the value, and a closed slot takes only its own."""

    def answers(self, questions: Sequence[tuple[str, Slot]]) -> list[str | None]:
        raise NotImplementedError

    @torch.inference_mode()
    def __call__(self, slots: Sequence[Slot], dialogue: Dialogue) -> list[State]:
        answers = [answer for batch in chunks(_questions(slots, dialogue), _BATCH) for answer in self.answers(batch)]
        states, state = [], State()
        for own in chunks(answers, len(slots)):
            for slot, answer in zip(slots, own):
                listed = {value_key(value.text): value.text for value in slot.values}
                value = listed.get(value_key(answer or "")) if slot.closed else answer
                state = state | {slot.name: value} if value else state
            states.append(state)
        return states


class QuestionAnswering(Peer):
    name, least = "distilbert/distilbert-base-cased-distilled-squad", 0.5

    def __init__(self) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(self.name)
        self.model = AutoModelForQuestionAnswering.from_pretrained(self.name).eval()

    def answers(self, questions: Sequence[tuple[str, Slot]]) -> list[str | None]:
        asked, contexts = [f"What is the {_about(slot)}?" for _, slot in questions], [text for text, _ in questions]
        inputs = self.tokenizer(asked, contexts, padding=True, truncation="only_second", return_tensors="pt")
        output = self.model(input_ids=inputs["input_ids"], attention_mask=inputs["attention_mask"])
        found: list[str | None] = []
        for at, context in enumerate(contexts):
            outside = torch.tensor([part != 1 for part in inputs.sequence_ids(at)])
            starts, ends = (
                output[name][at].masked_fill(outside, -1e4).softmax(-1) for name in ("start_logits", "end_logits")
            )
            chances = (starts[:, None] * ends).triu().tril(15)
            first, last = divmod(int(chances.argmax()), len(starts))
            text = context[inputs.token_to_chars(at, first).start : inputs.token_to_chars(at, last).end]
            found.append(text if chances.max() >= self.least else None)
        return found


class Prompted(Peer):
    name = "google/flan-t5-base"

    def __init__(self) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(self.name)
        self.model = AutoModelForSeq2SeqLM.from_pretrained(self.name).eval()

    def answers(self, questions: Sequence[tuple[str, Slot]]) -> list[str | None]:
        prompts = []
        for context, slot in questions:
            options = (
                f" Options: {', '.join(value.text for value in slot.values)}, unanswerable." if slot.closed else ""
            )
            prompts.append(f"{context}\n\nWhat is the {_about(slot)}? {_ABSTAIN}{options}")
        generated = self.model.generate(**self.tokenizer(prompts, padding=True, return_tensors="pt"), max_new_tokens=16)
        texts = self.tokenizer.batch_decode(generated, skip_special_tokens=True)
        return [None if "unanswerable" in text.lower() else text for text in texts]
