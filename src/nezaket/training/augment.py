"""Rewrites training texts the ways that people mistype and disguise them."""

import random
import re
from collections.abc import Callable

import numpy as np

from nezaket.runtime.ngrams import Ngrams
from nezaket.text.alphabet import without_turkish_letters
from nezaket.text.normalise import normalise
from nezaket.text.windows import WHOLE_UP_TO
from nezaket.text.words import find_words
from nezaket.training.examples import Examples

_VOWEL = re.compile("[aeıioöuü]")
_PUNCTUATION = re.compile(r"[.,;!?]+(?= |$)")
_UNPUNCTUATED = 0.25  # Of all texts, or tidy writing would come to mean harmless.
_IN_CONTEXT_SHARE, _COPY_WEIGHT = 0.06, 0.4
_TEXTS_AT_ONCE = 2000
_WORD = re.compile(r"[\w*]+")
_DIGITS = str.maketrans("aeıioös", "4311005")

# An offensive text is disguised at its rudest word. Some harmless words get the same treatment,
# or a star alone would come to mean an offence.
_DISGUISED_OFFENSIVE, _DISGUISED_HARMLESS = 0.3, 0.06


def _at(word: str, dice: random.Random, change: Callable[[str], str], vowel: bool) -> str:
    inner = [i for i in range(1, len(word)) if not vowel or _VOWEL.match(word[i])]
    place = dice.choice(inner[:2] if vowel else inner) if inner else 1
    return word[:place] + change(word[place]) + word[place + 1 :]


def disguise(word: str, dice: random.Random) -> str:
    """One of the spellings that people use to get past filters, for a word of 3 letters or more."""
    ways: list[Callable[[], str]] = [
        lambda: _at(word, dice, lambda _: "*", vowel=True),
        lambda: _at(word, dice, lambda _: "*", vowel=False),
        lambda: _at(word, dice, lambda old: "!" if old in "iı" else ".", vowel=True),
        lambda: _at(word, dice, lambda _: "", vowel=True),
        lambda: _at(word, dice, lambda old: old * 2, vowel=False),
        lambda: _at(word, dice, lambda old: dice.choice("._- ") + old, vowel=False),
        lambda: word[0] + "**" + word[3:],
        lambda: word[0] + _VOWEL.sub("*", word[1:]),
        lambda: without_turkish_letters(word.translate(_DIGITS)),
    ]
    return dice.choice(ways)()


def _retyped(text: str, dice: random.Random) -> str:
    """Without Turkish letters, in capitals that have no İ, or both."""
    throw = dice.random()
    plain = without_turkish_letters(text) if throw < 0.75 else text
    return plain.replace("i", "ı") if throw > 0.65 else plain


def respell(examples: Examples, guide: Ngrams, retyped_share: float, seed: int) -> Examples:
    """The same examples, normalised, with some retyped and some words disguised."""
    dice, texts = random.Random(seed), []
    for start in range(0, len(examples), _TEXTS_AT_ONCE):
        texts += _respelled(examples[start : start + _TEXTS_AT_ONCE], guide, retyped_share, dice)
    return examples.with_texts(texts)


def _respelled(
    examples: Examples, guide: Ngrams, retyped_share: float, dice: random.Random
) -> list[str]:
    texts = normalise(examples.texts)
    words = find_words(texts)
    evidence = guide.word_evidence(words)
    bounds = words.owners.searchsorted(np.arange(len(texts) + 1))
    for row, offensive in enumerate(examples.targets >= 0.5):
        text, (first, last) = texts[row], bounds[row : row + 2]
        chance = _DISGUISED_OFFENSIVE if offensive else _DISGUISED_HARMLESS
        if last > first and dice.random() < chance:
            word = (
                first + evidence[first:last].argmax() if offensive else dice.randrange(first, last)
            )
            start, end = (
                each[word] - words.text_starts[row] for each in (words.starts, words.ends)
            )
            if end - start >= 3:
                text = text[:start] + disguise(text[start:end], dice) + text[end:]
        if dice.random() < _UNPUNCTUATED:
            text = _PUNCTUATION.sub("", text)
        texts[row] = _retyped(text, dice) if dice.random() < retyped_share else text
    return texts


def in_context(examples: Examples, seed: int) -> Examples:
    """Clear cases with a harmless text put before or after, as in a window of a long post."""
    dice, count = np.random.default_rng(seed), int(len(examples) * _IN_CONTEXT_SHARE)
    lengths = np.array([len(text) for text in examples.texts])
    short = lengths < WHOLE_UP_TO // 2
    harmless = np.flatnonzero(short & (examples.targets < 0.1))
    offensive = np.flatnonzero(short & (examples.targets > 0.8))
    if not len(harmless) or not len(offensive):
        return examples[:0]
    cases = examples[
        np.append(dice.choice(harmless, count // 2), dice.choice(offensive, count // 2))
    ]
    others = examples[dice.choice(harmless, len(cases))].texts
    pairs = (pair[:: dice.choice([1, -1])] for pair in zip(cases.texts, others, strict=True))
    return cases.with_texts([dice.choice([" ", ". "]).join(pair) for pair in pairs])


def varied(examples: Examples, guide: Ngrams, seed: int) -> Examples:
    """One epoch for a network, which meets other spellings in the next."""
    return respell(Examples.join([examples, in_context(examples, seed)]), guide, 0.25, seed)


def with_copies(examples: Examples, guide: Ngrams, seed: int) -> Examples:
    """For n-grams, which are fitted once, and so get each text beside its variants."""
    respelled = respell(examples, guide, retyped_share=0.4, seed=seed)
    pairs = zip(normalise(examples.texts), respelled.texts, strict=True)
    changed = np.array([_WORD.findall(old) != _WORD.findall(new) for old, new in pairs])
    copies = Examples.join([respelled[changed], in_context(examples, seed)])
    return Examples.join([examples, copies.weighted(_COPY_WEIGHT)])
