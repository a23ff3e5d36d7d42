"""What sort of fault a known issue is."""

from enum import StrEnum


class FaultClass(StrEnum):
    WRONG_ANSWER = "wrong answer"  # a valid op runs, and its values, shape or type are wrong
    CRASH = "crash"  # a valid op kills or hangs the process
    REFUSAL = "refusal"  # a valid op ends in an error that the caller can catch
    LENIENCY = "leniency"  # an invalid op is not refused
    INTENDED = "intended"  # the owner chose it, or the specification leaves it to convention
