"""An ontology in the formats of other tools."""

import json
from typing import Any

from ..modeling.names import spoken, spoken_domain
from ..modeling.schema import Intent, Ontology, Slot
from .masks import shown_values
from .rasa import rasa_files

_SAMPLE_VALUES = 5  # of a slot that is not closed
_NO_DOMAIN = "general"


def _sgd_slot(slot: Slot, name: str) -> dict[str, Any]:
    """SGD's fields, and then those of ours that it has no place for."""
    values = [value.text for value in shown_values(slot)]
    closed = slot.closed and bool(values)
    entry: dict[str, Any] = {
        "name": name,
        "description": slot.description or spoken(name),
        "is_categorical": closed,
        "possible_values": values if closed else values[:_SAMPLE_VALUES],
    }
    extras = {
        "kind": slot.kind not in ("open", "closed") and slot.kind,
        "multiple": slot.multiple,
        "sensitive": slot.sensitive,
    }
    return entry | {key: value for key, value in extras.items() if value}


def _sgd_intent(intent: Intent, names: dict[str, str]) -> dict[str, Any]:
    slots = [names[slot] for slot in intent.slots if slot in names]
    return {
        "name": intent.name,
        "description": intent.description or spoken(intent.name),
        "is_transactional": False,
        "required_slots": [],
        "optional_slots": dict.fromkeys(slots, "dontcare"),
        "result_slots": slots,
    }


def _sgd_service(service: str, slots: list[Slot], intents: list[Intent]) -> dict[str, Any]:
    names: dict[str, str] = {}  # within the service
    for slot in slots:
        name = slot.name.removeprefix(f"{service}-")
        while name in names.values():
            name += "_"
        names[slot.name] = name
    taken = {slot for intent in intents for slot in intent.slots}
    others = [slot.name for slot in slots if slot.name not in taken]
    if intents and others:  # a tracker follows only the slots that some intent takes
        intents = [*intents, Intent("inform", slots=others, description="The user gives a detail")]
    return {
        "service_name": service,
        "description": spoken_domain(service),
        "slots": [_sgd_slot(slot, names[slot.name]) for slot in slots],
        "intents": [_sgd_intent(intent, names) for intent in intents],
    }


def to_sgd(ontology: Ontology) -> list[dict[str, Any]]:
    """A service for each domain. An intent stands in every service that has a slot of its own."""
    homes = {slot.name: slot.domain or _NO_DOMAIN for slot in ontology.slots}
    serving = {intent.name: [homes[slot] for slot in intent.slots] or [_NO_DOMAIN] for intent in ontology.intents}
    services = dict.fromkeys([*homes.values(), *(service for own in serving.values() for service in own)])
    return [
        _sgd_service(
            service,
            [slot for slot in ontology.slots if homes[slot.name] == service],
            [intent for intent in ontology.intents if service in serving[intent.name]],
        )
        for service in services
    ]


def exported(ontology: Ontology, to: str, joined: bool = False) -> dict[str, str]:
    """File names and their text, with no value of a sensitive slot. `joined` gives Rasa's data as one document."""
    if to == "sgd":
        return {"schema.json": json.dumps(to_sgd(ontology.shareable()), indent=2, ensure_ascii=False) + "\n"}
    if to == "rasa":
        return rasa_files(ontology.shareable(), joined)
    raise ValueError(f"unknown format {to!r}; choose sgd or rasa")
