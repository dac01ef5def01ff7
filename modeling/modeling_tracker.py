"""`CpmBertForStateTracking`: TripPy's heads on a BERT whose attention a convex polytope guides."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from transformers import BertModel, initialization
from transformers.utils import ModelOutput

from .checkpoint import DialotopeModel
from .configuration_tracker import ACTIONS, CLEAR, INFORM, REFER, SPAN, CpmBertConfig
from .cpm_attention import CpmSelfAttention, Guidance, word_attention
from .processing_tracker import TrackerProcessor
from .steps import SEGMENTS, WORD_END, WORD_START, spoken_by

NEVER = -1e4  # a logit that rules a choice out, and is finite in half precision


class SlotLinear(nn.Module):
    """A linear layer for each slot, from (batch, slots, inputs) to (batch, slots, outputs)."""

    def __init__(self, slots: int, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.empty(slots, inputs, outputs))
        self.bias = nn.Parameter(torch.empty(slots, outputs))

    def forward(self, x: Tensor) -> Tensor:
        return torch.einsum("bsi,sio->bso", x, self.weight) + self.bias


class SlotPooling(nn.Module):
    """Each slot reads the tokens that its own query attends to, and those that its span would start at."""

    def __init__(self, slots: int, size: int) -> None:
        super().__init__()
        self.queries, self.identity = nn.Linear(size, slots, bias=False), nn.Embedding(slots, size)
        self.read, self.context = nn.Linear(2 * size, size // 2), nn.Linear(size + 2 * slots, size // 2)
        self.own = nn.Linear(size + 2, size // 2)
        self.norm = nn.LayerNorm(size // 2)

    def forward(self, states: Tensor, mask: Tensor, starts: Tensor, summary: Tensor, flags: Tensor) -> Tensor:
        attention = torch.stack([self.queries(states).mT.masked_fill(~mask[:, None], NEVER), starts], 2).softmax(-1)
        read = (attention.flatten(1, 2).to(states.dtype) @ states).view(*starts.shape[:2], -1)
        own = torch.cat([self.identity.weight.expand(len(states), -1, -1) * 20, flags], -1)
        return self.norm(nn.functional.gelu(self.read(read) + self.context(summary)[:, None] + self.own(own)))


@dataclass
class TrackerOutput(ModelOutput):
    loss: Tensor | None = None
    logits: Tensor | None = None  # (batch, slots, actions and then value classes)
    start_logits: Tensor | None = None  # (batch, slots, tokens)
    end_logits: Tensor | None = None  # (batch, slots, tokens)
    refer_logits: Tensor | None = None  # (batch, slots, slots)


class CpmBertForStateTracking(DialotopeModel):
    config_class = CpmBertConfig
    processor_class = TrackerProcessor
    auto_classes = ("AutoModel",)
    pipeline_task = ("state-tracking", "StateTrackingPipeline")

    def __init__(self, config: CpmBertConfig) -> None:
        super().__init__(config)
        if config.encoder_config is None or not config.slots:
            raise ValueError("a tracker needs encoder_config and slots; see CpmBertForStateTracking.from_encoder")
        self.encoder = BertModel(config.encoder_config, add_pooling_layer=False)
        for layer in self.encoder.encoder.layer if config.uses_polytope else ():
            layer.attention.self = CpmSelfAttention(
                config.encoder_config, config.rank + 1 if config.cpm_coefficients else None
            )
        self.allowed = config.allowed_actions()
        slots, size = len(config.slots), config.encoder_config.hidden_size
        self.segments = nn.Embedding(SEGMENTS, size)
        self.state_slots = nn.Embedding(slots + 1, size, padding_idx=0) if config.state_in_input else None
        self.dropout = nn.Dropout(config.dropout)
        self.pointers = nn.Linear(size, 2 * (slots + 1), bias=False)  # each slot's own, and a part that all share
        self.pooling = SlotPooling(slots, size) if config.slot_attention else None
        width = size // 2 if config.slot_attention else size + 2 * slots
        self.actions = SlotLinear(slots, width, len(self.allowed[0]))
        self.shared_actions = nn.Linear(width, len(ACTIONS), bias=False) if config.slot_attention else None
        self.refer = nn.Linear(width, slots) if config.slot_attention else SlotLinear(slots, width, slots)
        self.register_buffer("allowed_mask", torch.tensor(self.allowed))
        config.keys_to_ignore_at_inference = ["start_logits", "end_logits", "refer_logits"]
        self.post_init()

    def _init_weights(self, module: nn.Module) -> None:
        super()._init_weights(module)
        if isinstance(module, SlotLinear):
            initialization.normal_(module.weight, std=0.02)
            initialization.zeros_(module.bias)
        elif module is self.segments:
            initialization.zeros_(module.weight)

    def encode(
        self, embeddings: Tensor, mask: Tensor, coefficients: Tensor | None, directions: Tensor | None
    ) -> Tensor:
        """(batch, tokens, hidden) states from input embeddings."""
        if not self.config.uses_polytope:
            return self.encoder(inputs_embeds=embeddings, attention_mask=mask)[0]
        if coefficients is None or directions is None:
            raise ValueError("this tracker needs the coefficients and directions that its processor computes")
        similarities = word_attention(directions.to(embeddings.dtype), mask) if self.config.cpm_attention else None
        scaled = coefficients.to(embeddings.dtype)
        return self.encoder(inputs_embeds=embeddings, guidance=Guidance(mask[:, None, None], scaled, similarities))[0]

    def forward(
        self,
        input_ids: Tensor,  # (batch, tokens), as are the next four
        attention_mask: Tensor,
        segment_ids: Tensor,  # whose words, and how recent
        slot_ids: Tensor,  # 1 + the slot of a token of the state, else 0
        word_edges: Tensor,  # WORD_START and WORD_END bits, where a span may begin and end
        flags: Tensor,  # (batch, slots, 2): filled, and informed by the system's last turn
        coefficients: Tensor | None = None,  # (batch, R + 1), standardised
        directions: Tensor | None = None,  # (batch, tokens, R + 1): unit rows of the vertex matrix
        inputs_embeds: Tensor | None = None,  # instead of the embeddings of input_ids
        labels: Tensor | None = None,  # (batch, slots): an action or a class, or -100
        sources: Tensor | None = None,  # (batch, slots, choices, 2): first and last tokens, or slots referred to, or -1
        uses_memory: Tensor | None = None,  # (batch,): the dialogue has an inform or a refer
    ) -> TrackerOutput:
        mask = attention_mask.bool()
        embeddings = self.encoder.get_input_embeddings()(input_ids) if inputs_embeds is None else inputs_embeds
        embeddings = embeddings + self.segments(segment_ids)
        if self.state_slots is not None:
            embeddings = embeddings + self.state_slots(slot_ids)
        states = self.dropout(self.encode(embeddings, mask, coefficients, directions))

        pointers = (
            self.pointers(states).float().unflatten(-1, (2, -1)).permute(2, 0, 3, 1)
        )  # (2, batch, slots + 1, tokens)
        starts, ends = (
            (logits[:, 1:] + logits[:, :1]).masked_fill((word_edges & bit == 0)[:, None], NEVER)
            for logits, bit in zip(pointers, (WORD_START, WORD_END))
        )
        flags, filled = flags.to(states.dtype), flags[..., 0] > 0
        summary = torch.cat([states[:, 0], flags.flatten(1)], -1)
        if self.pooling is None:
            pooled = summary[:, None].expand(-1, flags.shape[1], -1)
        else:
            pooled = self.dropout(self.pooling(states, mask, starts, summary, flags))
        logits = self.actions(pooled).float()
        if self.shared_actions is not None:
            logits = logits + nn.functional.pad(self.shared_actions(pooled), (0, logits.shape[-1] - len(ACTIONS)))
        others = filled[:, None] & ~torch.eye(filled.shape[1], dtype=torch.bool, device=filled.device)
        possible = self.allowed_mask.repeat(len(logits), 1, 1)
        possible[..., REFER] &= others.any(-1)
        possible[..., CLEAR] &= filled
        output = TrackerOutput(
            None,
            logits.masked_fill(~possible, NEVER),
            starts,
            ends,
            self.refer(pooled).float().masked_fill(~others, NEVER),
        )
        if labels is None or sources is None or uses_memory is None:
            return output
        return TrackerOutput(loss=self._loss(output, segment_ids, labels, sources, uses_memory), **output)

    def _loss(self, output: TrackerOutput, segments: Tensor, labels: Tensor, sources: Tensor, memory: Tensor) -> Tensor:
        """Equations 8 and 9, summed over slots. Any of a value's sources is right, so their probabilities add up."""

        def surprise(logits: Tensor, choices: Tensor) -> Tensor:
            picked = logits.log_softmax(-1).gather(-1, choices.clamp(0, logits.shape[-1] - 1))
            return -picked.masked_fill(choices < 0, NEVER).logsumexp(-1)

        elsewhere = torch.where(
            (labels == INFORM)[..., None],
            ~spoken_by(segments, "system")[:, None],
            ~spoken_by(segments, "user")[:, None],
        )
        start = surprise(output["start_logits"].masked_fill(elsewhere, NEVER), sources[..., 0])
        end = surprise(output["end_logits"].masked_fill(elsewhere, NEVER), sources[..., 1])
        action = nn.functional.cross_entropy(output["logits"].mT, labels, reduction="none")
        source = (
            torch.where(memory > 0, 0.05, 0.1)[:, None] * (start + end) * (labels == SPAN)
            + 0.05 * (start + end) * (labels == INFORM)
            + 0.05 * surprise(output["refer_logits"], sources[..., 0]) * (labels == REFER)
        )
        return (0.8 * action + self.config.source_weight * source).sum(1).mean()
