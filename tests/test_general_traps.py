"""The rows that teach the general tracker what is not a slot's value."""

import random

from dialotope import Dialogue, Turn
from dialotope.modeling.general_labels import UNKNOWN
from dialotope.modeling.schema import Slot, Value
from dialotope.training.tracker.lessons import Step
from recipes.general.sources import Lesson
from recipes.general.traps import Rivals, with_unlisted_value

SIZE = Slot("hotel-size", domain="hotel", kind="closed", values=[Value("single"), Value("double"), Value("suite")])
DAY = Slot("hotel-day", domain="hotel", kind="date")
STATE = {"hotel-size": "double", "hotel-day": "Monday"}


def booking():
    return Step(Dialogue("d", [Turn("user", "a double on Monday", state=dict(STATE))]), 0, "hotel", 2, True)


def test_a_rival_is_of_another_topic_and_its_row_teaches_only_that():
    others = [Lesson([Slot(f"{domain}-day", domain=domain)], Dialogue(domain, [])) for domain in ("Hotels_2", "taxi")]
    original, turned = booking(), 0
    for seed in range(30):
        step, slots = Rivals(others).added_to(original, [SIZE, DAY], random.Random(seed))
        assert [slot.name for slot in slots] == ["hotel-size", "hotel-day", "taxi-day"]
        if step is not original:
            turned += 1
            assert (step.domain, step.on_topic) == ("taxi", False)
            assert step.dialogue.turns[0].state == STATE | {"taxi-day": UNKNOWN}
    assert 0 < turned < 30 and original == booking()


def test_a_value_that_is_taken_off_its_list_leaves_the_state_too():
    original = booking()
    results = [with_unlisted_value(original, [SIZE, DAY], random.Random(seed)) for seed in range(60)]
    found = {(len(slots[0].values), step.dialogue.turns[0].state.get("hotel-size")) for step, slots in results}
    assert found == {(3, "double"), (2, None)}
    assert original == booking() and len(SIZE.values) == 3
