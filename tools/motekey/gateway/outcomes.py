"""What becomes of a command."""

from dataclasses import dataclass
from enum import StrEnum

MAX_PAYLOAD = 40
LIFE_S = 60


class Result(StrEnum):
    ARRIVED = "arrived"
    NOT_SENT = "not-sent"  # it has not been carried out, and never will be
    NOT_CONFIRMED = "not-confirmed"  # it may have been
    TAKES_NO_COMMANDS = "takes-no-commands"


@dataclass(frozen=True)
class Outcome:
    result: Result
    detail: str
