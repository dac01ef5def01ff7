"""`ConvexPolytope`: utterances as mixtures of the vertices of the smallest simplex around their bags of words."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Self

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file, save_file
from torch import Tensor
from transformers import AutoTokenizer, PreTrainedTokenizerBase

from .progress import with_progress
from .resources import public_model, require
from .simplex import log_volume, minimum_volume_simplex
from .words import Pieces, split_words

if TYPE_CHECKING:
    from scipy.sparse import csr_array

WORDPIECE = "sentence-transformers/all-MiniLM-L6-v2"  # the vocabulary of bert-base-uncased, in a smaller download
RANK = 100
POLYTOPE_FILE = "polytope.safetensors"
_TEXTS_A_DIMENSION = 10  # the default rank asks for this many distinct texts
_COMMONEST = 300  # words of English, which say nothing of whoever uses them


class ConvexPolytope:
    """The Convex Polytopic Model of Feng et al. 2024, III-C.

    `rank` is the dimension R, so there are R + 1 vertices. By default it is 100, or less for a small corpus.
    A piece that occurs less than twice in the corpus counts as [UNK].
    """

    def __init__(
        self, rank: int | None = None, tokenizer: str | PreTrainedTokenizerBase = WORDPIECE, seed: int = 0
    ) -> None:
        if rank is not None and rank < 1:
            raise ValueError(f"a polytope's rank must be at least 1, not {rank}")
        self.rank, self.seed, self._tokenizer = rank, seed, tokenizer
        self._tensors: dict[str, Tensor] = {}

    @cached_property
    def tokenizer(self) -> PreTrainedTokenizerBase:
        given = self._tokenizer
        return AutoTokenizer.from_pretrained(public_model(given)) if isinstance(given, str) else given

    @cached_property
    def _pieces(self) -> Pieces:
        return Pieces(self.tokenizer)

    def __getitem__(self, name: str) -> Tensor:
        if not self._tensors:
            raise ValueError("the polytope is not fitted: call fit(texts) first")
        return self._tensors[name]

    def piece_ids(self, texts: Iterable[str]) -> list[list[int]]:
        if isinstance(texts, str):
            raise TypeError("pass a list of texts, not one string")
        return [list(chain.from_iterable(self._pieces(split_words(text)[0]))) for text in texts]

    def fit(self, texts: Iterable[str]) -> Self:
        return self._fit(self.piece_ids(texts), withheld=[])

    def fit_dialogues(self, dialogues: Iterable[Iterable[str]], fewest: int = 1) -> Self:
        """As `fit`, on each dialogue's texts. A piece that under `fewest` dialogues say counts as [UNK] too."""
        bags: list[list[int]] = []
        said_in: Counter[int] = Counter()
        for texts in with_progress(dialogues, "Counting words", "dialogues"):
            own = self.piece_ids(texts)
            said_in.update(set(chain.from_iterable(own)))
            bags += own
        rare = {piece for piece, count in said_in.items() if count < fewest}
        if rare:
            commonest = filter(str.isalpha, require("wordfreq").top_n_list("en", _COMMONEST))
            rare -= set(chain.from_iterable(self.piece_ids(commonest)))
        return self._fit(bags, withheld=list(rare))

    def _fit(self, bags: list[list[int]], withheld: list[int]) -> Self:
        bags = [ids for ids in bags if ids]
        pieces = _flat(bags)
        counts = np.bincount(pieces.numpy(), minlength=len(self.tokenizer))
        counts[[self._pieces.unknown, *withheld]] = 0
        vocabulary = torch.tensor([self._pieces.unknown, *np.flatnonzero(counts >= 2)])
        sizes = np.array([len(ids) for ids in bags], dtype=np.int64)
        shares, columns = np.repeat(1 / sizes, sizes), self._rows_of(vocabulary)[pieces].numpy()
        row_starts = np.append(0, sizes.cumsum())
        matrix = require("scipy.sparse").csr_array((shares, columns, row_starts), shape=(len(bags), len(vocabulary)))
        matrix.sum_duplicates()
        last_of_each_bag = {tuple(sorted(ids)): index for index, ids in enumerate(bags)}
        distinct = list(last_of_each_bag.values())
        mean, axes = self._principal_axes(matrix, len(distinct))
        points = torch.from_numpy(matrix @ axes.numpy()) - mean @ axes
        simplex = minimum_volume_simplex(points[distinct], self.seed)
        spread = (points @ simplex[:, :-1].T).std(0)
        self.rank = axes.shape[1]
        self._tensors = {"vocabulary": vocabulary, "mean": mean, "axes": axes, "simplex": simplex, "spread": spread}
        self._derive()
        return self

    def _principal_axes(self, matrix: "csr_array", distinct: int) -> tuple[Tensor, Tensor]:
        """The mean and the (words, R) leading axes of sparse rows, which are never made dense."""
        texts, words = matrix.shape
        rank = self.rank or min(RANK, max(1, distinct // _TEXTS_A_DIMENSION), max(1, words // 4))
        most = min(distinct, words) - 1
        if rank <= most:
            mean, gram = np.asarray(matrix.mean(0)), (matrix.T @ matrix).tocsr() / texts
            linalg = require("scipy.sparse.linalg")
            covariance = linalg.LinearOperator(gram.shape, lambda v: gram @ v - mean * (mean @ v), dtype=float)
            variances, axes = linalg.eigsh(covariance, rank, v0=np.random.default_rng(0).random(words), tol=1e-9)
            most = int((variances > 1e-10).sum())
            rank = self.rank or max(1, most)
        if rank > most:
            raise ValueError(
                f"{distinct:,} distinct texts over {words:,} word pieces support a rank of {max(most, 0)} at most, "
                f"not {rank}: give more texts, or ask for a lower rank"
            )
        leading = torch.from_numpy(axes[:, ::-1][:, :rank].copy())
        leading *= leading.gather(0, leading.abs().argmax(0, keepdim=True)).sign()
        return torch.from_numpy(mean), leading.float().double().contiguous()  # as they will be saved

    def _rows_of(self, vocabulary: Tensor) -> Tensor:
        """Each piece's place in the vocabulary; for a piece outside it, that of [UNK], which is 0."""
        rows = torch.zeros(len(self.tokenizer), dtype=torch.long)
        rows[vocabulary] = torch.arange(len(vocabulary))
        return rows

    def _derive(self) -> None:
        """Tables that follow from the saved ones."""
        vocabulary, axes, simplex = self["vocabulary"], self["axes"].double(), self["simplex"]
        self._rows = self._rows_of(vocabulary)
        self._weights = (axes - self["mean"] @ axes) @ simplex[:, :-1].T  # a bag's frequencies sum to 1
        self._directions = torch.nn.functional.normalize(torch.from_numpy(self.vertex_matrix)).float()

    @property
    def log_volume(self) -> float:
        """The log of the simplex's volume, in the space of the principal axes."""
        return log_volume(self["simplex"])

    @property
    def vertices(self) -> NDArray[np.float64]:
        """(R + 1, R), in the space of the principal axes."""
        return torch.linalg.inv(self["simplex"])[:-1].T.numpy()

    @property
    def vertex_matrix(self) -> NDArray[np.float64]:
        """V, (words, R + 1): each vertex as a bag of words."""
        return self["mean"].numpy()[:, None] + self["axes"].double().numpy() @ self.vertices.T

    @property
    def words(self) -> list[str]:
        """The piece of each row of `vertex_matrix`."""
        return self.tokenizer.convert_ids_to_tokens(self["vocabulary"].tolist())

    def coefficients(self, bags: Sequence[Sequence[int]], project: bool = True) -> Tensor:
        """Equation 1, (n, R + 1), from piece ids. An empty bag gets the corpus's mean."""
        centre = self["simplex"][:, -1]
        offsets = torch.tensor([0, *map(len, bags)]).cumsum(0)[:-1]
        raw = torch.nn.functional.embedding_bag(self._rows[_flat(bags)], self._weights, offsets) + centre
        return onto_simplex(raw) if project else raw

    def transform(self, texts: Iterable[str], project: bool = True) -> NDArray[np.float64]:
        """(n, R + 1) rows that sum to 1. A new text can lie outside, where raw coefficients are negative."""
        return self.coefficients(self.piece_ids(texts), project).numpy()

    def standardised(self, coefficients: Tensor) -> Tensor:
        """With mean 0 and variance 1 over the corpus: raw ones all lie near 1 / (R + 1)."""
        return ((coefficients - self["simplex"][:, -1]) / self["spread"]).float()

    def directions(self, piece_ids: Tensor) -> Tensor:
        """(..., R + 1): each piece's row of V at length one, so that products of two are equation 2."""
        return torch.nn.functional.embedding(self._rows[piece_ids], self._directions)

    def similarities(self, text: str) -> tuple[list[str], NDArray[np.float32]]:
        """A text's pieces, and M of equation 2."""
        (ids,) = self.piece_ids([text])
        directions = self.directions(torch.tensor(ids, dtype=torch.long))
        return self.tokenizer.convert_ids_to_tokens(ids), (directions @ directions.T).numpy()

    def top_words(self, count: int = 10) -> list[list[str]]:
        words = self.words
        return [[words[row] for row in np.argsort(-column)[:count]] for column in self.vertex_matrix.T]

    def points(self, texts: Iterable[str]) -> NDArray[np.float64]:
        """(n, R), in the space of the principal axes."""
        return self.transform(texts, project=False) @ self.vertices

    def nearest_utterances(self, texts: Sequence[str], count: int = 3) -> list[list[str]]:
        """For each vertex, the nearest of `texts`. They must be given, since a polytope keeps no utterance."""
        distinct = list(dict.fromkeys(texts))
        distances = torch.cdist(torch.from_numpy(self.vertices), torch.from_numpy(self.points(distinct)))
        nearest = distances.topk(min(count, len(distinct)), largest=False).indices
        return [[distinct[index] for index in row] for row in nearest.tolist()]

    def save(self, path: str | os.PathLike[str]) -> None:
        save_file({name: self[name].contiguous() for name in self._tensors} | {"axes": self["axes"].float()}, path)

    @classmethod
    def load(cls, path: str | os.PathLike[str], tokenizer: str | PreTrainedTokenizerBase = WORDPIECE) -> Self:
        tensors = {name: tensor.clone() for name, tensor in load_file(path).items()}
        polytope = cls(tensors["axes"].shape[1], tokenizer)
        polytope._tensors = tensors
        polytope._derive()
        return polytope


def onto_simplex(rows: Tensor) -> Tensor:
    """The nearest rows that are not negative and sum to 1 (Held, Wolfe and Crowder's projection)."""
    shifts = (rows.sort(descending=True).values.cumsum(1) - 1) / torch.arange(1, rows.shape[1] + 1)
    return (rows - shifts.amax(1, keepdim=True)).clamp_(min=0)


def _flat(bags: Iterable[Sequence[int]]) -> Tensor:
    return torch.from_numpy(np.fromiter(chain.from_iterable(bags), np.int64))
