"""What a corpus says about groups of mentions: whether two are one slot, and whether a mention belongs in its group."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array
from torch import Tensor

from ..modeling.kinds import value_kind
from .cues import cue, rivalry
from .mentions import Mention
from .phrases import asking, keywords
from .similarity import views

Labels = NDArray[np.int64]
Floats = NDArray[np.float64]
PART = 4096  # mentions whose vectors are widened to 32 bits at a time
_DIGITS = 5  # of a number that is a label, and no quantity
_MANY = 300  # mentions; past this, a group's size tells nothing more
_READ = 30_000  # mentions whose turns and questions are read for their words


class _Form(IntEnum):
    TIME, DATE, AMOUNT, CODE, ONE_WORD, TWO_WORDS, MORE_WORDS, LONG_NUMBER = range(8)


_OF_KIND = {"time": _Form.TIME, "date": _Form.DATE, "number": _Form.AMOUNT, "money": _Form.AMOUNT}
_FIGURES = [_Form.TIME, _Form.DATE, _Form.AMOUNT, _Form.CODE, _Form.LONG_NUMBER]


def numbered(items: Iterable[Hashable]) -> Labels:
    numbers: dict[Hashable, int] = {}
    return np.fromiter((numbers.setdefault(item, len(numbers)) for item in items), np.int64)


def counted(rows: Labels, columns: Labels, shape: tuple[int, int] | None = None) -> csr_array:
    return csr_array((np.ones(len(rows)), (rows, columns)), shape)


def by_parts(work: Callable[..., Tensor], *tables: Tensor) -> Tensor:
    """A row of `work`'s results for each row of the tables, which it is given a part at a time.

    No part's result is kept: lying among the large temporaries, each would stop their memory from being used again.
    """
    first_row = work(*(table[:1] for table in tables))
    results = first_row.new_empty(len(tables[0]), first_row.shape[1])
    for start in range(0, len(results), PART):
        results[start : start + PART] = work(*(table[start : start + PART] for table in tables))
    return results


def _form(value: str) -> _Form:
    if value.isdigit() and len(value) >= _DIGITS and not value.endswith("000"):
        return _Form.LONG_NUMBER
    if (kind := value_kind(value) or "") in _OF_KIND:
        return _OF_KIND[kind]
    if any(map(str.isdigit, value)):
        return _Form.CODE
    return (_Form.ONE_WORD, _Form.TWO_WORDS, _Form.MORE_WORDS)[min(value.count(" "), 2)]


def _bags(mentions: Sequence[Mention], text_of: Callable[[Mention], str]) -> csr_array:
    """(mentions, words): their texts' keywords, each weighted by its rarity. In long logs most rows are left empty."""
    read = range(0, len(mentions), len(mentions) // _READ + 1)
    found = [(row, word) for row in read for word in sorted(keywords(text_of(mentions[row])[:400]))]
    rows, words = np.array([row for row, _ in found], np.int64), numbered(word for _, word in found)
    counts = np.bincount(words, minlength=1)
    rarity = np.log((len(read) + 1) / counts.clip(1))
    return csr_array((rarity[words], (rows, words)), (len(mentions), len(counts)))


class Facts:
    """Each mention's plain properties, as arrays. `values` are the mentions' terms, with their spellings merged."""

    def __init__(self, mentions: Sequence[Mention], values: Sequence[str]) -> None:
        self.value, self.turn = numbered(values), numbered(mention[:2] for mention in mentions)
        self.dialogue = numbered(mention.dialogue for mention in mentions)
        distinct = list(dict.fromkeys(values))
        self.form = np.array([_form(value) for value in distinct])[self.value]
        self.words = np.log([len(value.split()) or 1 for value in distinct])[self.value]
        cues = [cue(mention.text, mention.start, mention.end, mention.question) for mention in mentions]
        self.cue, self.rivals = rivalry(cues, self.dialogue.tolist(), self.value.tolist())
        scores = np.array([mention.score for mention in mentions])
        self.score = np.searchsorted(np.sort(scores), scores) / len(scores)  # a rank, whatever the tagger's calibration
        self.alone = np.array([len(mention.text) <= len(mention.value) + 8 for mention in mentions])
        self.asked = np.array([bool(mention.question) for mention in mentions])
        self.echoed = np.array([mention.echoed for mention in mentions])
        self.questions = _bags(mentions, lambda mention: asking(mention.question))
        self.wording = _bags(mentions, lambda mention: mention.text)
        self.in_dialogue = min(1.0, self.asked.mean() / 0.6)  # from 0 for lone utterances to 1


@dataclass
class Groups:
    """Totals over each group's mentions, so that merging groups is adding rows."""

    vectors: Floats  # (groups, size)
    values: csr_array  # (groups, distinct values)
    forms: Floats  # (groups, forms)
    traits: Floats  # (groups, 5): one, words, alone, asked, score
    questions: csr_array  # (groups, words)
    wording: csr_array
    cues: Floats  # (groups, cues)
    in_turn: Floats  # (groups, groups): pairs of mentions in one turn
    in_dialogue: Floats
    said_again: Floats  # pairs of mentions of one value in one dialogue
    borders: Floats  # mentions of the one that are next nearest to the other
    rivals: Floats  # (cues, cues), as in `Facts`

    @classmethod
    def of(cls, labels: Labels, second: Labels, sums: Tensor, facts: Facts) -> "Groups":
        size, rows = len(sums), np.arange(len(labels))
        own = counted(labels, rows, (size, len(labels)))

        def pairs(units: Labels) -> Floats:
            """How many pairs of their mentions have one unit."""
            counts = own @ counted(rows, units)
            return (counts @ counts.T).toarray() - np.diag(own.sum(1))

        _, value_in_dialogue = np.unique(facts.dialogue * len(labels) + facts.value, return_inverse=True)
        return cls(
            vectors=sums.double().numpy(),
            values=counted(labels, facts.value, (size, facts.value.max() + 1)),
            forms=counted(labels, facts.form, (size, len(_Form))).toarray(),
            traits=own @ np.stack([np.ones(len(labels)), facts.words, facts.alone, facts.asked, facts.score], 1),
            questions=own @ facts.questions,
            wording=own @ facts.wording,
            cues=counted(labels, facts.cue, (size, len(facts.rivals))).toarray(),
            in_turn=pairs(facts.turn),
            in_dialogue=pairs(facts.dialogue),
            said_again=pairs(value_in_dialogue),
            borders=counted(labels, second, (size, size)).toarray(),
            rivals=facts.rivals,
        )

    def merged(self, into: Labels) -> "Groups":
        add = counted(into, np.arange(len(into)))
        by_row = ("vectors", "values", "forms", "traits", "questions", "wording", "cues")
        by_pair = ("in_turn", "in_dialogue", "said_again", "borders")
        rows = {name: add @ getattr(self, name) for name in by_row}
        squares = {name: add @ getattr(self, name) @ add.T for name in by_pair}
        return replace(self, **rows, **squares)

    @property
    def sizes(self) -> Floats:
        return self.traits[:, 0]

    @property
    def repeats(self) -> Floats:
        """The share of each group's mentions whose value it has more than once."""
        return 1 - (self.values == 1).sum(1) / self.sizes

    def unlike_labels(self) -> NDArray[np.bool_]:
        """(groups, groups): whether one is of long numbers and the other of codes, which the vectors hardly tell."""
        shares = self.forms.T / self.sizes
        numbers, codes = shares[[_Form.LONG_NUMBER, _Form.CODE]] > 0.6
        return np.outer(numbers, codes) | np.outer(codes, numbers)

    def opposition(self, strays: int = 0) -> Floats:
        """(groups, groups): how often their mentions have rival cues, less how often they have the same one."""
        shares = (self.cues - strays).clip(0) / self.sizes[:, None]
        return shares @ self.rivals @ shares.T


def _cosines(rows: Floats) -> Floats:
    unit = rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-9)
    return unit @ unit.T


def _sparse_cosines(rows: csr_array) -> Floats:
    products = (rows @ rows.T).toarray()
    lengths = np.sqrt(np.diag(products)).clip(1e-9)
    return products / np.outer(lengths, lengths)


def _focus(rows: csr_array) -> Floats:
    """How far each row's weight lies on a few words."""
    return np.sqrt(rows.power(2).sum(1)) / rows.sum(1).clip(1e-9)


def pair_evidence(groups: Groups) -> Tensor:
    """(groups, groups, features), the same either way round."""
    sizes, values = groups.sizes, groups.values
    _, words, alone, asked, score = groups.traits.T / sizes
    tightness = np.linalg.norm(groups.vectors, axis=1) / sizes
    distinct, repeats = (values > 0).sum(1), groups.repeats
    roots = (values / sizes[:, None]).sqrt()
    covered = (values @ (values > 0).astype(float).T).toarray() / sizes[:, None]
    likeness = _cosines(groups.vectors)
    nearest = (likeness - 2 * np.eye(len(sizes))).max(1).clip(0)
    smaller, company = np.minimum.outer(sizes, sizes), groups.in_dialogue - np.diag(np.diag(groups.in_dialogue))
    questions = _sparse_cosines(groups.questions)
    differing = (groups.in_dialogue - groups.said_again) / smaller
    mutual = [
        likeness,
        *(_cosines(view) for view in views(groups.vectors).values()),
        (roots @ roots.T).toarray(),
        _cosines(groups.forms),
        groups.opposition(),
        np.sqrt((groups.in_turn / smaller).clip(0, 1)),
        np.sqrt(differing.clip(0, 1)),
        np.sqrt((groups.said_again / smaller).clip(0, 1)),
        questions,
        (1 - questions) * np.minimum.outer(alone, alone),  # bare answers to different questions
        _sparse_cosines(groups.wording),
        _cosines(company @ likeness.clip(0) ** 6),  # whether they are said with like groups
    ]
    each = [
        np.log(sizes.clip(max=_MANY)),
        np.log(distinct.clip(max=_MANY)),
        tightness,
        repeats,
        words,
        alone,
        asked,
        score,
    ]
    sided = [
        *(np.broadcast_to(trait[:, None], likeness.shape) for trait in each),
        covered,
        covered / (repeats + 0.1),
        np.sqrt(groups.borders / sizes[:, None]),
        nearest[:, None] - likeness,
    ]
    both = [extreme(side, side.T) for side in sided for extreme in (np.minimum, np.maximum)]
    return torch.from_numpy(np.stack(mutual + both, -1, dtype=np.float32))


def member_evidence(labels: Labels, groups: Groups, vectors: Tensor, facts: Facts) -> tuple[Tensor, Labels]:
    """(entries, features) for each value of each group, and each mention's entry."""
    centres = torch.nn.functional.normalize(torch.from_numpy(groups.vectors).float())

    def closeness(stored: Tensor, own: Tensor) -> Tensor:
        part = stored.float()
        likeness = part @ centres.T
        mine, rival = likeness.gather(1, own[:, None])[:, 0], likeness.scatter(1, own[:, None], 0).amax(1)
        pairs = zip(views(part).values(), views(centres[own]).values())
        return torch.stack([mine, rival, *(torch.cosine_similarity(a, b) for a, b in pairs)], 1)

    plain = np.stack([facts.score, facts.words, facts.alone, facts.asked, facts.echoed], 1)
    measures = np.concatenate([by_parts(closeness, vectors, torch.from_numpy(labels)).numpy(), plain], 1)
    group_and_value = labels * len(labels) + facts.value
    _, first, entries, counts = np.unique(group_and_value, return_index=True, return_inverse=True, return_counts=True)
    group, sizes = labels[first], groups.sizes
    in_corpus = np.bincount(facts.value)[facts.value[first]]
    means = counted(entries, np.arange(len(labels))) @ measures / counts[:, None]
    members = counted(group, np.arange(len(group)), (len(sizes), len(group)))
    distinct = members.sum(1)
    usual = (members @ means / distinct[:, None].clip(1))[group]
    others = [
        np.log(counts.clip(max=_MANY)),
        np.log(counts / sizes[group]).clip(-6),
        counts / in_corpus,
        np.log(in_corpus.clip(max=_MANY)),
        groups.repeats[group],
        np.log(distinct.clip(1, _MANY))[group],
        groups.forms[group, facts.form[first]] / sizes[group],
        (groups.values.max(1).toarray() / sizes)[group],
        (np.linalg.norm(views(groups.vectors)["value"], axis=1) / sizes)[group],
        (groups.forms[:, _FIGURES].sum(1) / sizes)[group],
        np.log(sizes / len(labels))[group],
        np.log(sizes.clip(1, _MANY))[group],
        _focus(groups.questions)[group],
        (np.diag(groups.in_dialogue) / sizes.clip(1)).clip(max=2)[group],
        np.full(len(group), facts.in_dialogue),
        np.full(len(group), facts.echoed.mean()),
    ]
    return torch.from_numpy(np.column_stack([means, usual, *others])).float(), entries
