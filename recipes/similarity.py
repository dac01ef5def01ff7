"""Trains the mention similarity that groups terms into slots, on a frozen tagger."""

import random
import re
from collections import defaultdict
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from dialotope.datasets_scripts.dialogue import Dialogue
from dialotope.datasets_scripts.labels import split_slot, turn_terms
from dialotope.modeling.inference import chunks
from dialotope.modeling.pipeline_terms import TermExtractionPipeline
from dialotope.modeling.words import split_words
from dialotope.ontology.similarity import Context, Place, Similarity

_MENTIONS_A_SLOT, _FEWEST = 50, 4
_WHOLE_DIALOGUE = 8  # turns
_AMPLE = 10_000  # pieces of a domain; in fewer, even common words are missing
_SLOTS_A_BATCH, _MENTIONS_IN_BATCH = 64, 4  # the second is of each slot


def _rarity(tagger: TermExtractionPipeline, corpora: Sequence[Sequence[Dialogue]]) -> Tensor:
    """Smooth inverse frequency (Arora et al. 2017), by the domain in which a piece is at its median use."""
    counts: dict[str, Tensor] = defaultdict(lambda: torch.zeros(len(tagger.processor.tokenizer)))
    for dialogue in (dialogue for corpus in corpora for dialogue in corpus if len(dialogue.turns) >= _WHOLE_DIALOGUE):
        slots = next((turn.state for turn in dialogue.turns if turn.state), {"": ""})
        words = [word for turn in dialogue.turns for word in split_words(turn.text)[0]]
        ids = torch.tensor([piece for pieces in tagger.processor.pieces(words) for piece in pieces])
        counts[split_slot(min(slots))[0]].index_add_(0, ids, torch.ones(len(ids)))
    ample = [found / found.sum() for found in counts.values() if found.sum() >= _AMPLE]
    shares = torch.stack(ample).median(0).values
    return 1e-4 / (1e-4 + shares)


def _examples(tagger: TermExtractionPipeline, context: Context, dialogues: Sequence[Dialogue]) -> dict[str, Tensor]:
    """For each slot, the parts of a sample of its mentions."""
    terms = [
        (Place(at, i, s.start, s.end), s.slot)
        for at, d in enumerate(dialogues)
        for i, t in d.user_turns()
        for s in turn_terms(t)
    ]
    by_slot, by_dialogue = defaultdict(list), defaultdict(list)
    for place, slot in terms:
        by_slot[slot].append(place)
        by_dialogue[place.dialogue].append(place)
    rng = random.Random(0)
    chosen = {
        p: slot
        for slot, found in by_slot.items()
        if slot and len(found) >= _FEWEST
        for p in rng.sample(found, min(len(found), _MENTIONS_A_SLOT))
    }
    parts = defaultdict(list)
    for group in chunks(sorted({place.dialogue for place in chosen}), 1500):
        places = [place for at in group for place in by_dialogue[at]]
        wanted = [index for index, place in enumerate(places) if place in chosen]
        states = torch.zeros(len(places), context.embeddings.shape[1])
        spans = [(dialogues[p.dialogue].turns[p.turn].text, p.start, p.end) for p in map(places.__getitem__, wanted)]
        states[wanted] = torch.from_numpy(tagger.span_vectors(spans))
        for index, own in zip(wanted, context(dialogues, places, states)[wanted]):
            parts[chosen[places[index]]].append(own)
    return {slot: torch.stack(found) for slot, found in parts.items()}


def _batch(slots: dict[str, Tensor], rng: random.Random) -> Tensor:
    """Whole domains, so that slots meet their twins. Of services with one domain, such as Hotels_1 and _2, only one."""
    services = defaultdict(list)
    for slot in slots:
        services[split_slot(slot)[0]].append(slot)
    shuffled = rng.sample(sorted(services), len(services))
    kept = {re.sub(r"_\d+$", "", service): service for service in shuffled}
    names = [slot for service in kept.values() for slot in services[service]][:_SLOTS_A_BATCH]
    return torch.cat([slots[name][torch.randperm(len(slots[name]))[:_MENTIONS_IN_BATCH]] for name in names])


def fitted(examples: Sequence[dict[str, Tensor]], rarity: Tensor, steps: int = 700) -> Similarity:
    """Supervised contrastive learning. `examples` has each corpus's slots, and a batch is of one corpus."""
    torch.manual_seed(0)
    rng = random.Random(0)
    everything = torch.cat([parts for slots in examples for parts in slots.values()])
    model = Similarity(len(rarity), everything.shape[-1])
    model.rarity.copy_(rarity)
    model.mean.copy_(everything.sum(0) / everything.any(-1).sum(0)[:, None])
    centred = model.centred(everything).transpose(0, 1)
    model.axes.copy_(torch.linalg.eigh(centred.mT @ centred)[1][..., -model.axes.shape[-1] :])
    optimizer = torch.optim.AdamW(model.parameters(), 1e-3, weight_decay=0.1, fused=True)
    for step, slots in enumerate(rng.choices(examples, [len(slots) ** 0.4 for slots in examples], k=steps)):
        parts = _batch(slots, rng)
        views = model.trained_view(model.centred(parts * (torch.rand(*parts.shape[:2], 1) > 0.1)))
        logits = (views @ views.T / 0.15).fill_diagonal_(-1e4)
        slot = torch.arange(len(parts)) // _MENTIONS_IN_BATCH
        targets = (slot[:, None] == slot).float().fill_diagonal_(0) / (_MENTIONS_IN_BATCH - 1)
        optimizer.param_groups[0]["lr"] = 1e-3 * (1 - step / steps)
        optimizer.zero_grad()
        functional.cross_entropy(logits, targets).backward()
        optimizer.step()
    return model.eval().requires_grad_(False)


def train_similarity(tagger: TermExtractionPipeline, corpora: Sequence[Sequence[Dialogue]]) -> Similarity:
    context = Context(tagger, _rarity(tagger, corpora))
    return fitted([_examples(tagger, context, corpus) for corpus in corpora], context.rarity)
