"""Static word vectors from a sentence-transformers model: its tokens' mean, scaled to length one.

The sentence-transformers library gives the same vectors, which a test checks, but it is too slow to start. Its import
takes 1.6 s more than transformers' own, and it then embeds words at a third of this speed.
"""

from collections.abc import Sequence

import torch
from torch import nn
from transformers import AutoModel, AutoTokenizer, PreTrainedModel

from .inference import equal_batches, run_batches
from .products import PackedLinear, has_onednn
from .progress import progress_bar
from .resources import checksum, load_encoder, public_model
from .words import Pieces


class WordEmbedder:
    """Gives what `SentenceTransformer.encode` gives for a mean-pooling model, in batches with no padding."""

    def __init__(self, name: str, device: torch.device) -> None:
        model = load_encoder(AutoModel, name, attn_implementation="eager")  # the fastest on a few tokens
        self.checksum = checksum(model.parameters())
        if has_onednn(device) and model.config.model_type == "bert":
            _pack_layers(model)
        self.model = model.to(device)
        self.pieces = Pieces(AutoTokenizer.from_pretrained(public_model(name)))
        self.device = device

    def __call__(self, words: Sequence[str], doing: str = "Embedding words") -> torch.Tensor:
        """(n, hidden size). `doing` labels the progress bar."""
        ids = [[self.pieces.cls, *pieces, self.pieces.sep] for pieces in self.pieces(words)]
        batches = equal_batches(((len(row), None) for row in ids), self.device)
        vectors = torch.empty(len(ids), self.model.config.hidden_size, device=self.device)
        with progress_bar(doing, len(ids), "word") as bar:

            def embed(batch: list[int]) -> torch.Tensor:
                states = self.model(torch.tensor([ids[index] for index in batch], device=self.device))[0]
                bar.update(len(batch))
                return nn.functional.normalize(states.mean(1))

            for batch, result in zip(batches, run_batches(embed, batches, self.device)):
                vectors[batch] = result
        return vectors


def _pack_layers(bert: PreTrainedModel) -> None:
    for layer in bert.encoder.layer:
        if bert.config.hidden_act == "gelu":
            layer.intermediate = PackedLinear(layer.intermediate.dense, gelu=True)
        for parent in list(layer.modules()):
            for name, child in parent.named_children():
                if isinstance(child, nn.Linear):
                    setattr(parent, name, PackedLinear(child))
