"""All that a checkpoint needs to run. Importing this registers the Auto classes and both pipelines."""

from importlib.resources import files
from pathlib import Path

import transformers
from transformers.pipelines import PIPELINE_REGISTRY

from . import auto
from .checkpoint import NAMED

NAMED.update({name: Path(str(files("dialotope") / "shipped" / name)) for name in ("default", "multiwoz")})
TASKS = {
    "term-extraction": (auto.TopologicalTagger, auto.TermExtractionPipeline),
    "state-tracking": (auto.CpmBertForStateTracking, auto.StateTrackingPipeline),
}

for _task, (_model, _pipeline) in TASKS.items():
    transformers.AutoConfig.register(_model.config_class.model_type, _model.config_class)
    transformers.AutoProcessor.register(_model.config_class, _model.processor_class)
    for _name in _model.auto_classes:
        getattr(transformers, _name).register(_model.config_class, _model)
    PIPELINE_REGISTRY.register_pipeline(_task, _pipeline, pt_model=transformers.AutoModel, type="text")
