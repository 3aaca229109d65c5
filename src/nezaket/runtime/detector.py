"""The detector that users hold: checks their texts and spreads the work over cores."""

import os
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, overload

from nezaket.bundle.folder import SHIPPED, load_bundle
from nezaket.bundle.manifest import Manifest
from nezaket.errors import InputError, TextTypeError
from nezaket.runtime.cascade import Cascade
from nezaket.runtime.cores import usable_cores
from nezaket.runtime.judge import Judge
from nezaket.runtime.many_labels import ManyLabelsJudge
from nezaket.runtime.policy import Policy, read_policy
from nezaket.runtime.prediction import Prediction
from nezaket.runtime.stages import PROFILES, Profile, Stages, open_stages

MAX_CHARACTERS = 100_000

_BATCH_CHARACTERS = 100_000  # Enough for the transformer to find texts of equal length.
_SMALLEST_BATCH_CHARACTERS = 1_500  # Less work than this is not worth a thread.
_CHARACTERS_PER_TEXT = 10  # What a text costs even when it is empty.

PathName = str | os.PathLike[str]


def refusal(text: object, name: str = "the text") -> InputError | None:
    """The error that keeps `text` from being scored, if any."""
    if not isinstance(text, str):
        return TextTypeError(f"{name} should be a string, found {type(text).__name__}")
    if len(text) > MAX_CHARACTERS:
        return InputError(
            f"{name} has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}; split it"
        )
    return None


def judge_of(manifest: Manifest, stages: Stages, policy: Policy) -> Judge | ManyLabelsJudge:
    if len(manifest.labels) > 2:
        return ManyLabelsJudge(manifest, stages, policy)
    return Judge(Cascade(manifest, stages), policy)


class Detector:
    """Finds offensive language. Threads, forked workers and pickles may all share one."""

    def __init__(self, model: Path | None, profile: Profile, policy: Policy, threads: int | None):
        """Use `nezaket.load`."""
        if profile not in PROFILES:
            raise InputError(f"profile should be fast, balanced or accurate, found {profile!r}")
        bundle = load_bundle(model or SHIPPED)
        self._model, self._manifest = model, bundle.manifest
        self._stages = open_stages(bundle, profile)
        self.version: str = bundle.version
        self.labels: tuple[str, ...] = tuple(bundle.manifest.labels)
        self.categories: tuple[str, ...] = tuple(bundle.manifest.categories)
        self.profile: Profile = profile
        self._configure(policy, threads)

    def _configure(self, policy: Policy, threads: int | None) -> None:
        if threads is not None and (type(threads) is not int or threads < 1):
            raise InputError(f"threads should be a whole number from 1 up, found {threads!r}")
        self._policy, self._thread_cap = policy, threads
        self._judge = judge_of(self._manifest, self._stages, policy)
        self.threshold: float | None = self._judge.threshold

    def with_settings(
        self, *, threshold: float | None = None, threads: int | None = None
    ) -> "Detector":
        """A detector that shares this one's loaded model, with the given settings changed."""
        other = object.__new__(Detector)
        vars(other).update(vars(self))
        policy = self._policy if threshold is None else replace(self._policy, threshold=threshold)
        other._configure(policy, self._thread_cap if threads is None else threads)
        return other

    @property
    def threads(self) -> int:
        """How many cores a call may use."""
        return min(self._thread_cap or usable_cores(), usable_cores())

    @property
    def fingerprint(self) -> str:
        """Equal for two detectors only if they give the same answers."""
        return repr((self.version, self.profile, self._policy))

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the settings alone; the worker loads the bundle from its own disk."""
        return Detector, (self._model, self.profile, self._policy, self._thread_cap)

    def __repr__(self) -> str:
        return f"<Detector {self.version}, {self.profile}, threshold {self.threshold}>"

    @overload
    def predict(self, texts: str, *, spans: bool = False) -> Prediction: ...  # type: ignore[overload-overlap]
    @overload
    def predict(self, texts: Iterable[str], *, spans: bool = False) -> list[Prediction]: ...
    def predict(
        self, texts: str | Iterable[str], *, spans: bool = False
    ) -> Prediction | list[Prediction]:
        """One prediction for one text, or a list in the same order for any iterable of texts."""
        checked = checked_texts(texts)
        predictions = self._predict(checked, spans)
        return predictions[0] if isinstance(texts, str) else predictions

    @overload
    def mask(self, texts: str) -> str: ...  # type: ignore[overload-overlap]
    @overload
    def mask(self, texts: Iterable[str]) -> list[str]: ...
    def mask(self, texts: str | Iterable[str]) -> str | list[str]:
        """Each text with one * for every character of its spans, and all else untouched."""
        checked = checked_texts(texts)
        masked = list(map(Prediction.mask, self._predict(checked, spans=True), checked))
        return masked[0] if isinstance(texts, str) else masked

    def _predict(self, texts: list[str], spans: bool) -> list[Prediction]:
        if len(texts) == 1:
            return self._judge(texts, spans)
        threads = self.threads
        batches = list(_batches(texts, threads))
        judge = partial(self._judge, with_spans=spans)
        if len(batches) <= 1 or threads == 1:
            return list(chain.from_iterable(map(judge, batches)))
        # A pool for each call, since one that outlived it would hang in a forked worker.
        with ThreadPoolExecutor(threads, "nezaket") as pool:
            return list(chain.from_iterable(pool.map(judge, batches)))


def checked_texts(texts: object) -> list[str]:
    # Iterating over a mapping or a data frame would score its keys without a word of warning.
    is_table = isinstance(texts, Mapping) or hasattr(texts, "columns")
    if is_table or isinstance(texts, bytes | bytearray) or not isinstance(texts, Iterable):
        raise TextTypeError(
            f"expected a string or an iterable of strings, found {type(texts).__name__}"
        )
    listed = [texts] if isinstance(texts, str) else list(texts)
    for index, text in enumerate(listed):
        if refusal(text) and (error := refusal(text, f"the text at index {index}")):
            raise error
    return listed


def _batches(texts: list[str], threads: int) -> Iterator[list[str]]:
    """Batches that shrink towards the end, so that all threads finish together."""
    remaining = sum(map(len, texts)) + _CHARACTERS_PER_TEXT * len(texts)
    start = size = goal = 0
    for end, text in enumerate(texts, 1):
        if not size:
            share = remaining // threads
            goal = min(_BATCH_CHARACTERS, max(_SMALLEST_BATCH_CHARACTERS, share))
        size += len(text) + _CHARACTERS_PER_TEXT
        if size >= goal or end == len(texts):
            yield texts[start:end]
            start, remaining, size = end, remaining - size, 0


def load(
    model: PathName | None = None,
    *,
    profile: Profile = "balanced",
    threshold: float | None = None,
    policy: PathName | Policy | None = None,
    threads: int | None = None,
) -> Detector:
    """Load the shipped model, or the bundle in the folder `model`.

    Args:
        model: A bundle folder.
        profile: `fast` is the n-gram stage alone, `balanced` also asks the transformer about
            unsure texts, and `accurate` asks it about all.
        threshold: The score from which a text is OFF, in place of the policy's or the bundle's.
        policy: A site's own rules, or the TOML file that holds them.
        threads: A cap on cores; by default, all that the process may use.
    """
    if not isinstance(policy, Policy):
        policy = Policy() if policy is None else read_policy(policy)
    if threshold is not None:
        policy = replace(policy, threshold=threshold)
    return Detector(None if model is None else Path(model).absolute(), profile, policy, threads)
