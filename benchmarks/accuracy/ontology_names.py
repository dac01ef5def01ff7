"""Counts the names that need no renaming, among those that the other ontology benchmarks listed in their results.

python -m benchmarks.accuracy.ontology_names. A language model read each name beside its values and chose REJECTED. A
slot is rejected if its domain or its own name misleads, if it is junk, or if it is a half of another.
"""

import json

from benchmarks.record import RESULTS, record

LISTS = {"star": "intents", "taskmaster3": "ontology", "sgd_domains": "ontology-twins"}  # and their results' names
REJECTED = {
    "star": (
        "report_account get_bus check_life_support check_attack_spaceship make_reservation party-people room-time "
        "room-towel appointment-duration directions-area support-color support-first_color child_security_answer"
    ),
    "taskmaster3": "check_theater theaters-landmark theaters-distance theaters-number",
    "sgd_domains": "event-name doctor-name doctor-appointment_doctor car-date car-type",
}


def judged(corpus: str) -> tuple[list[str], list[str]]:
    """All its names, and those that were rejected."""
    figures = json.loads((RESULTS / f"{LISTS[corpus]}.json").read_bytes())["figures"]
    names, rejected = list(figures[f"{corpus}_names"]), REJECTED[corpus].split()
    if gone := set(rejected) - set(names):
        raise SystemExit(f"the names of {corpus} have changed, so judge them again: {', '.join(sorted(gone))}")
    return names, rejected


def main() -> None:
    figures = {}
    for corpus in LISTS:
        names, rejected = judged(corpus)
        kept = len(names) - len(rejected)
        figures[corpus] = {"names": len(names), "kept": kept, "share": kept / len(names), "rejected": rejected}
    record("ontology-names", figures, judge="a language model")


if __name__ == "__main__":
    main()
