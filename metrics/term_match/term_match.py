"""`term_match` as an `evaluate` module."""

from typing import Any

import datasets
import evaluate

from .term_scores import term_match, term_set

_DESCRIPTION = "Precision, recall and F1 over the sets of distinct predicted and gold terms, with no partial credit."
_INPUTS = """
Args:
    predictions: a list of terms (strings) for each utterance.
    references: a list of gold terms for each utterance.
Returns:
    f1, recall, precision, predicted_terms, gold_terms.
"""


class TermMatch(evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        terms = datasets.List(datasets.Value("string"))
        features = datasets.Features({"predictions": terms, "references": terms})
        return evaluate.MetricInfo(description=_DESCRIPTION, citation="", inputs_description=_INPUTS, features=features)

    def add_batch(self, *, predictions: Any = None, references: Any = None, **kwargs: Any) -> None:
        """Checks every row: `evaluate` checks the first, and would split a later string into its letters."""
        term_set([*predictions, *references])
        super().add_batch(predictions=predictions, references=references, **kwargs)

    def add(self, *, prediction: Any = None, reference: Any = None, **kwargs: Any) -> None:
        """Adds one utterance's terms."""
        self.add_batch(predictions=[prediction], references=[reference], **kwargs)

    def _compute(self, predictions: list[list[str]], references: list[list[str]]) -> dict[str, float]:
        return term_match(predictions, references)
