"""terms.csv."""

import csv
import io
import re
from collections.abc import Sequence

from ..ontology.induction import Term


def as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula, so such a cell gets an apostrophe in front.

    Where the list separator is a semicolon, a cell also starts after each semicolon or tab.
    """
    return re.sub(r"(^|[;\t])(?=[ \"]*[=+\-@＝＋－＠])", r"\1'", re.sub(r"[\r\n\x00]+", " ", cell))


def terms_csv(terms: Sequence[Term]) -> str:
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(["term", "count", "dialogues", "score", "slot", "example"])
    writer.writerows(
        [as_text(t.text), t.count, t.dialogues, t.score, as_text(t.slot), as_text(t.example)] for t in terms
    )
    return out.getvalue()
