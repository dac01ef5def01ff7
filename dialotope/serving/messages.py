"""What a client sends and gets. FastAPI checks requests against these, and writes the OpenAPI document from them."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

LONGEST_TURN = 20_000  # characters
MOST_TURNS = 50  # in one request
LARGEST_BODY = 1 << 20  # bytes
_TIME = "ISO 8601, such as 2027-01-04T09:00"


class Message(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class NewTurn(Message):
    speaker: Literal["user", "system", "assistant"]
    text: str = Field(max_length=LONGEST_TURN)
    time: str | None = Field(None, description=f"When it was said, if not at `now`. {_TIME}.")


class TrackRequest(Message):
    model_config = ConfigDict(json_schema_extra={"examples": [{"turns": [{"speaker": "user", "text": "tomorrow"}]}]})

    saved: str | None = Field(None, description="`saved` of the last answer. Without it, a conversation begins.")
    set: dict[str, Any] = Field({}, description="Values to give to slots before the turns are read; null clears one.")
    turns: list[NewTurn] = Field([], max_length=MOST_TURNS, description="All that was said since the last request.")
    now: str | None = Field(
        None, description=f"From which relative dates count; by default that of `saved`, or the server's. {_TIME}."
    )


class TrackAnswer(Message):
    state: dict[str, str | list[str]] = Field(description="Each value as it was said, or a closed slot's own.")
    values: dict[str, Any] = Field(description="The same in canonical form; null where that cannot be told.")
    scores: dict[str, float] = Field(description="The probability that each is right.")
    changed: list[str] = Field(description="The slots that this request filled, changed or cleared.")
    saved: str = Field(description="Send this with the next turn. It holds the latest turns' words.")


class Health(Message):
    status: Literal["ok"]
    slots: int


class Problem(Message):
    detail: str
