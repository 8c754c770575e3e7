"""Known mistakes, written as wrong answers. One that behaves the same gets the same name.

Only their outputs reach students. Their messages are in messages.toml. Mistakes that show by
themselves, such as a sign, a factor or a shape, need no entry here.
"""

from collections.abc import Callable
from typing import Any

from . import beyond, boosting, losses, second_order

KNOWN: dict[str, list[tuple[str, Callable[..., Any]]]] = (
    losses.KNOWN | boosting.KNOWN | second_order.KNOWN | beyond.KNOWN
)
