"""A slider written as ipywidgets writes one: `(low, high)`, or `(low, high, step)`."""

from numbers import Integral, Real

from explorer.core.errors import InputError


def slider_values(name: str, given: object) -> range | None:
    """The values of the slider that a tuple stands for, with both its ends. None for anything else."""
    if not isinstance(given, tuple) or len(given) not in (2, 3):
        return None
    if any(isinstance(number, bool) or not isinstance(number, Real) for number in given):
        return None
    low, high, step = (*given, 1)[:3]
    if len(given) == 3 and not (low < high and 0 < step <= high):
        return None  # Three values in order, such as (6, 12, 18).
    if low > high or not all(isinstance(number, Integral) for number in given):
        raise InputError(
            f"{name}={given!r:.60} stands for a slider, which takes whole numbers, the lower end first. "
            "For just these values, write them in square brackets."
        )
    return range(low, high + 1, step)
