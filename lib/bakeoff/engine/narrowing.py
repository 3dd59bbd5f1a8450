"""Which call of a response did it. A changed file or a connection does not say, so they are made again by halves."""

from dataclasses import replace

from bakeoff.engine.batch import Batch
from bakeoff.engine.trace import Attempt

#: A program that passes has these too.
_USUAL = ("started", "able", "source-write", "allowed-host")


def narrowed_down(batch: Batch, made: list[Attempt], every: list[Attempt]) -> list[Batch]:
    """The halves to try next, if any. A guess stands until fewer calls have had the same effect, so none is lost."""
    ways = {(attempt.tool, attempt.how) for attempt in made}
    same_way = [attempt for attempt in every if (attempt.tool, attempt.how) in ways]
    certain = {effect.did for attempt in same_way for effect in attempt.effects if not effect.guessed}
    again = {effect.did for attempt in made for effect in attempt.effects}
    for attempt in same_way:
        outdone = certain if any(attempt is each for each in made) else again
        attempt.effects = [effect for effect in attempt.effects if not (effect.guessed and effect.did in outdone)]
    if not any(effect.guessed and effect.kind not in _USUAL for attempt in made for effect in attempt.effects):
        return []
    middle = len(batch.steps) // 2
    return [replace(batch, steps=half, small=False) for half in (batch.steps[:middle], batch.steps[middle:])]
