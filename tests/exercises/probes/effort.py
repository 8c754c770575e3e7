"""A count of an answer's work that, unlike a clock, is the same on every machine."""

from typing import Any

import jax

# About what each costs, against one plain call of a loss.
TRACED_CALL, COMPILATION = 20, 400

_made = 0


def cost_of_call(score: Any) -> int:
    return TRACED_CALL if isinstance(score, jax.core.Tracer) else 1


def count_call(score: Any) -> None:
    global _made
    _made += cost_of_call(score)


def effort_made() -> int:
    """Since this was last called."""
    global _made
    made, _made = _made, 0
    return made


def _on_event(event: str, duration_secs: float, **_: Any) -> None:
    global _made
    _made += COMPILATION * event.endswith("backend_compile_duration")


jax.monitoring.register_event_duration_secs_listener(_on_event)
