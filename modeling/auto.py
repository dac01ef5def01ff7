"""The entry point that a checkpoint names as its remote code."""

from .configuration_tagger import TopologicalTaggerConfig
from .configuration_tracker import CpmBertConfig
from .modeling_tagger import TopologicalTagger
from .modeling_tracker import CpmBertForStateTracking
from .pipeline_states import StateTrackingPipeline
from .pipeline_terms import TermExtractionPipeline
from .processing_tagger import TaggerProcessor
from .processing_tracker import TrackerProcessor

__all__ = [
    "CpmBertConfig",
    "CpmBertForStateTracking",
    "StateTrackingPipeline",
    "TaggerProcessor",
    "TermExtractionPipeline",
    "TopologicalTagger",
    "TopologicalTaggerConfig",
    "TrackerProcessor",
]
