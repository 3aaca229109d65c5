"""Builds long texts from short ones, to see what length does to a verdict."""

import random
from collections.abc import Sequence

LENGTH = 2000


def long_texts(
    harmless: Sequence[str], count: int, seed: int, hidden: Sequence[str] = ()
) -> list[str]:
    """Harmless texts strung together, each with one of `hidden` past its first quarter."""
    dice, texts = random.Random(seed), []
    for number in range(count):
        parts: list[str] = []
        while sum(map(len, parts)) + len(parts) < LENGTH:
            parts.append(dice.choice(harmless)[:LENGTH])
        if hidden:
            parts.insert(dice.randint(len(parts) // 4, len(parts)), hidden[number % len(hidden)])
        texts.append(" ".join(parts))
    return texts
