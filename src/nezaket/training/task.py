"""Turns a user's labelled rows into a task: its labels, and a split to learn and validate on."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from nezaket.errors import InputError
from nezaket.tables.labelled import (
    LabelledRows,
    category_of,
    is_harmless_label,
    is_offensive_label,
    label_identity,
)
from nezaket.training.examples import CATEGORIES, Examples, duplicate_keys

FEWEST_OF_A_LABEL = 10
MOST_LABELS = 100
_VALIDATION_SHARE = 0.2
_DOWNSAMPLED_SHARE = 0.4


@dataclass(frozen=True)
class Task:
    labels: list[str]
    """Of two, the positive one is last."""
    categories: list[str]
    training: Examples
    validation: Examples

    @property
    def is_binary(self) -> bool:
        return len(self.labels) == 2

    def downsampled(self, seed: int) -> "Task":
        """Without a random 40% of the training rows of the commonest label."""
        numbers = self.training.label_numbers()
        commonest = np.flatnonzero(numbers == np.bincount(numbers).argmax())
        dropped = np.random.default_rng(seed).permutation(commonest)
        kept = np.ones(len(numbers), bool)
        kept[dropped[: round(_DOWNSAMPLED_SHARE * len(dropped))]] = False
        return replace(self, training=self.training[kept])


def _one_spelling_each(labels: Sequence[str]) -> list[str]:
    """Labels that differ only in case or spaces take the commonest of their spellings."""
    counts = Counter(" ".join(label.split()) for label in labels)
    chosen: dict[str, str] = {}
    for spelling, _ in counts.most_common():
        chosen.setdefault(label_identity(spelling), spelling)
    spellings = {label: chosen[label_identity(label)] for label in set(labels)}
    return [spellings[label] for label in labels]


def _positive_ones(rows: LabelledRows, positive: Sequence[str]) -> set[str]:
    """The labels that count as positive, or none if more than two are to be told apart."""
    counts = Counter(rows.labels)
    by_identity = {label_identity(label): label for label in counts}
    for label in positive:
        if label_identity(label) not in by_identity:
            raise InputError(
                f"no row of {rows.name} has the label {label!r}; found {rows.some_labels()}"
            )
    if positive:
        return {by_identity[label_identity(label)] for label in positive}
    marked = {label for label in counts if not is_harmless_label(label)}
    if len(counts) > 2:
        are_categories = len(marked) < len(counts) and all(map(category_of, marked))
        return marked if are_categories else set()
    # Beside one other label, "other" means the rest, and not that category of offence.
    named = {x for x in counts if is_offensive_label(x) and category_of(x) != "other"}
    return {min(counts, key=lambda x: (x not in marked, x not in named, counts[x], x))}


def groups_of(texts: Sequence[str]) -> list[str]:
    """Equal for duplicates. Texts with no letter are duplicates only if they are the same."""
    return [key or text for key, text in zip(duplicate_keys(texts), texts, strict=True)]


def held_out(
    groups: Sequence[str], labels: Sequence[str], seed: int, share: float
) -> NDArray[np.bool_]:
    """A share of the different texts of each label, with all their duplicates."""
    by_label: dict[str, list[str]] = defaultdict(list)
    for group, label in dict(zip(groups, labels, strict=True)).items():
        by_label[label].append(group)
    random, chosen = np.random.default_rng(seed), set[str]()
    for label in sorted(set(labels)):
        found = sorted(by_label[label])
        if len(found) < FEWEST_OF_A_LABEL:
            raise InputError(
                f"each label needs at least {FEWEST_OF_A_LABEL} different texts, and {label!r} "
                f"has {len(found)}; add rows, or correct or remove those"
            )
        count = round(share * len(found))
        chosen.update(found[index] for index in random.permutation(len(found))[:count])
    return np.array([group in chosen for group in groups])


def checked_labels(rows: LabelledRows) -> list[str]:
    labels = _one_spelling_each(rows.labels)
    names = set(labels)
    if not 2 <= len(names) <= MOST_LABELS:
        raise InputError(
            f"training needs from 2 to {MOST_LABELS} labels, and {rows.name} has {len(names):,} "
            f"({rows.some_labels()}); check the rows, or name another column with --label-column"
        )
    return labels


def task_of(rows: LabelledRows, positive: Sequence[str] = (), seed: int = 0) -> Task:
    rows = replace(rows, labels=checked_labels(rows))
    names = sorted(set(rows.labels))
    categories: list[str] = []
    if marked := _positive_ones(rows, positive):
        rest = set(names) - marked
        if not rest:
            raise InputError("every label is named with --positive; leave at least one out")
        names = [min(rest) if len(rest) == 1 else "NOT", min(marked) if len(marked) == 1 else "OFF"]
        if names[0] == names[1]:
            raise InputError(f"both sides would be called {names[0]}; choose another --positive")
        targets = [label in marked for label in rows.labels]
        if len(marked) > 1 and all(map(category_of, marked)):
            categories = list(CATEGORIES)
        classes = list(map(category_of, rows.labels)) if categories else []
        examples = Examples.of(rows.texts, targets, classes, categories)
    else:
        examples = Examples.of(rows.texts, None, rows.labels, names)
    labels = [names[number] for number in examples.label_numbers()]
    chosen = held_out(groups_of(rows.texts), labels, seed, _VALIDATION_SHARE)
    return Task(names, categories, examples[~chosen], examples[chosen])
