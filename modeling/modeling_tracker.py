"""`CpmBertForStateTracking`: a BERT whose attention a convex polytope can guide, under general heads or TripPy's."""

from collections.abc import Callable, Mapping

import torch
from torch import Tensor, nn
from transformers import BertModel, initialization

from .checkpoint import DialotopeModel
from .configuration_tracker import CpmBertConfig
from .cpm_attention import CpmSelfAttention, Guidance, number_utterances, word_attention
from .general_heads import GeneralHeads, GeneralOutput, Structure, attention_bias, general_loss, visibility
from .general_packing import through_layers
from .general_rows import MARKS, SHARED
from .processing_tracker import TrackerProcessor
from .steps import spoken_by
from .trippy_heads import SlotLinear, TrackerOutput, TripPyHeads, trippy_loss


class CpmBertForStateTracking(TripPyHeads, DialotopeModel):
    """With `config.heads` "general" the slots are part of the input, and with "trippy" they are part of the weights."""

    config: CpmBertConfig
    post_init: Callable[[], None]
    processor: TrackerProcessor
    config_class = CpmBertConfig
    processor_class = TrackerProcessor
    auto_classes = ("AutoModel",)
    pipeline_task = ("state-tracking", "StateTrackingPipeline")
    accepts_loss_kwargs = False

    def __init__(self, config: CpmBertConfig) -> None:
        super().__init__(config)
        if config.encoder_config is None or (config.heads == "trippy" and not config.slots):
            raise ValueError("a tracker needs encoder_config and slots; see CpmBertForStateTracking.from_encoder")
        self.encoder = BertModel(config.encoder_config, add_pooling_layer=False)
        vertices = config.rank + 1 if config.cpm_coefficients else None
        for layer in self.encoder.encoder.layer if config.uses_polytope else ():
            layer.attention.self = CpmSelfAttention(config.encoder_config, vertices)
        if config.heads == "general":
            self.marks = nn.Embedding(MARKS, config.encoder_config.hidden_size)
            self.general = GeneralHeads(config.encoder_config.hidden_size)
            config.keys_to_ignore_at_inference = ["span_logits", "option_logits", "thresholds", "topic_logits"]
        else:
            self.add_trippy_heads(config)
            config.keys_to_ignore_at_inference = ["start_logits", "end_logits", "refer_logits"]
        self.post_init()

    def _init_weights(self, module: nn.Module) -> None:
        super()._init_weights(module)
        if isinstance(module, SlotLinear):
            initialization.normal_(module.weight, std=0.02)
            initialization.zeros_(module.bias)
        elif self.config.heads == "general" and module is self.marks:
            initialization.normal_(self.marks.weight, std=0.004)
        elif self.config.heads == "trippy" and module is self.segments:
            initialization.zeros_(self.segments.weight)

    def forward(
        self,
        input_ids: Tensor,  # (batch, tokens), as is the next
        attention_mask: Tensor,
        coefficients: Tensor | None = None,  # (batch, R + 1), standardised
        directions: Tensor | None = None,  # (batch, tokens, R + 1): unit rows of the vertex matrix
        inputs_embeds: Tensor | None = None,  # instead of the embeddings of input_ids
        labels: Tensor | None = None,  # (batch, slots): an action, or -100
        **layout: Tensor,  # what the processor adds for these heads; see `Structure` and `trippy_logits`
    ) -> GeneralOutput | TrackerOutput:
        words = self.encoder.get_input_embeddings()(input_ids) if inputs_embeds is None else inputs_embeds
        with_heads = self._with_general_heads if self.config.heads == "general" else self._with_trippy_heads
        return with_heads(words, attention_mask.bool(), coefficients, directions, labels, layout)

    def _with_general_heads(
        self,
        words: Tensor,
        mask: Tensor,
        coefficients: Tensor | None,
        directions: Tensor | None,
        labels: Tensor | None,
        layout: dict[str, Tensor],
    ) -> GeneralOutput:
        structure = Structure.of(layout)
        visible = visibility(structure.slot_ids)
        units = torch.where(structure.slot_ids > SHARED, mask.shape[1] + structure.slot_ids, structure.run_ids)
        steering = self.steering(visible, mask, coefficients, directions, units)
        output = self.general(self.encoder(**self._marked(words, layout), **steering)[0], structure)
        if labels is None:
            return output
        answers = layout["right_spans"], layout["right_options"], layout["on_topic"]
        loss = general_loss(output, structure, labels, *answers)
        return GeneralOutput(loss=loss, **output)

    def _marked(self, words: Tensor, layout: Mapping[str, Tensor]) -> dict[str, Tensor]:
        """The arguments of the encoder's embeddings."""
        return {
            "inputs_embeds": words + self.marks(layout["mark_ids"]).sum(2),
            "position_ids": layout["position_ids"],
            "token_type_ids": (layout["slot_ids"] > SHARED).long(),
        }

    @property
    def can_pack(self) -> bool:
        return self.config.heads == "general" and not self.config.uses_polytope and self.marks.weight.is_cpu

    def forward_packed(self, **batch: Tensor) -> GeneralOutput:
        """What `forward` predicts, with no work spent on padding. It needs `can_pack`."""
        words = self.encoder.get_input_embeddings()(batch["input_ids"])
        embedded = self.encoder.embeddings(**self._marked(words, batch))
        states = through_layers(self.encoder.encoder.layer, embedded, batch["slot_ids"])
        return self.general(states, Structure.of(batch))

    def _with_trippy_heads(
        self,
        words: Tensor,
        mask: Tensor,
        coefficients: Tensor | None,
        directions: Tensor | None,
        labels: Tensor | None,
        layout: dict[str, Tensor],
    ) -> TrackerOutput:
        segments, utterances = layout["segment_ids"], None
        if self.config.cpm_within_utterance:
            utterances = number_utterances(spoken_by(segments, "user") | spoken_by(segments, "system"))
        states = self.encoder(
            inputs_embeds=self.trippy_embeddings(words, segments, layout["slot_ids"]),
            **self.steering(mask[:, None, None], mask, coefficients, directions, utterances),
        )[0]
        output = self.trippy_logits(states, mask, layout["word_edges"], layout["flags"])
        if labels is None:
            return output
        sources, uses_memory = layout["sources"], layout["uses_memory"]
        loss = trippy_loss(output, segments, labels, sources, uses_memory, self.config.source_weight)
        return TrackerOutput(loss=loss, **output)

    def steering(
        self,
        visible: Tensor,  # (batch, 1, 1 or tokens, tokens)
        mask: Tensor,
        coefficients: Tensor | None,
        directions: Tensor | None,
        utterances: Tensor | None,  # (batch, tokens): M̂ stays among tokens with one number
    ) -> dict[str, Tensor | Guidance]:
        """The encoder's arguments that steer its attention."""
        dtype = self.encoder.dtype
        if not self.config.uses_polytope:
            return {"attention_mask": attention_bias(visible, dtype)}
        if coefficients is None or directions is None:
            raise ValueError("this tracker needs the coefficients and directions that its processor computes")
        similarities = word_attention(directions.to(dtype), mask, utterances) if self.config.cpm_attention else None
        return {"guidance": Guidance(visible, coefficients.to(dtype), similarities)}
