"""Makes new texts for a teacher to score, from the words of real ones.

A text and its score say little about which words mattered. Its cuts and splices say much more.
"""

import random
from collections.abc import Callable, Sequence

from nezaket.text.normalise import normalise
from nezaket.text.windows import WHOLE_UP_TO
from nezaket.training.examples import Examples

_HARMLESS_PULL = 0.2  # An offensive text is drawn six times as often as a harmless one.
_CHANGED_SHARE = 0.2

Text = list[str]


def _stretch(words: Text, dice: random.Random, longest: int) -> Text:
    size = dice.randint(1, min(longest, len(words)))
    start = dice.randint(0, len(words) - size)
    return words[start : start + size]


def _cut(words: Text, other: Text, dice: random.Random) -> Text:
    return _stretch(words, dice, 14)


def _spliced(words: Text, other: Text, dice: random.Random) -> Text:
    first, second = dice.sample([words, other], 2)
    return first[: dice.randint(1, len(first))] + second[dice.randrange(len(second)) :]


def _inserted(words: Text, other: Text, dice: random.Random) -> Text:
    place = dice.randint(0, len(other))
    return other[:place] + _stretch(words, dice, 6) + other[place:]


def _thinned(words: Text, other: Text, dice: random.Random) -> Text:
    return [word for word in words if dice.random() > _CHANGED_SHARE]


def _swapped(words: Text, other: Text, dice: random.Random) -> Text:
    return [word if dice.random() > _CHANGED_SHARE else dice.choice(other) for word in words]


_WAYS: list[Callable[[Text, Text, random.Random], Text]]
_WAYS = [_cut, _cut, _spliced, _inserted, _thinned, _swapped]


def remix(scored: Examples, others: Sequence[str], count: int, seed: int) -> list[str]:
    """Up to `count` different texts, each from one of `scored` and any second text."""
    if not count:
        return []
    dice, known = random.Random(seed), normalise([*scored.texts, *others])
    texts = [text.split() or [""] for text in known]
    pulls = (scored.weights * (_HARMLESS_PULL + scored.targets)).tolist()
    firsts, seconds = (dice.choices(texts[: len(scored)], pulls, k=count) for _ in range(2))
    made = (
        " ".join(dice.choice(_WAYS)(first, dice.choice([second, dice.choice(texts)]), dice))
        for first, second in zip(firsts, seconds, strict=True)
    )
    old = set(known)
    return list(dict.fromkeys(t for t in made if 0 < len(t) <= WHOLE_UP_TO and t not in old))
