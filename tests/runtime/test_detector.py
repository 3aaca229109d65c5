import dataclasses
import multiprocessing
import os
import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

import nezaket
from nezaket.runtime.cores import cgroup_quota
from support import POLITE, RUDE, SENTENCES


@pytest.mark.parametrize("profile", ["fast", "balanced", "accurate"])
def test_verdicts(profile):
    rude, polite = nezaket.load(profile=profile).predict(iter([RUDE, POLITE]))
    assert (rude.label, rude.offensive, rude.category, rude.action) == (
        "OFF",
        True,
        "individual",
        "block",
    )
    assert (polite.label, polite.offensive, polite.category, polite.action) == (
        "NOT",
        False,
        None,
        "allow",
    )
    assert rude.scores == pytest.approx({"OFF": rude.score, "NOT": 1 - rude.score})
    with pytest.raises(dataclasses.FrozenInstanceError):
        rude.label = "NOT"


@pytest.mark.parametrize("profile", ["balanced", "accurate"])
def test_a_score_is_the_same_alone_in_any_batch_and_from_any_thread(profile):
    detector = nezaket.load(profile=profile)
    texts = [*SENTENCES[::3], " ".join(SENTENCES[:40]), ""]
    with ThreadPoolExecutor(4) as pool:
        alone = dict(zip(texts, pool.map(detector.predict, texts), strict=True))
    random.Random(0).shuffle(texts)
    assert detector.predict(texts) == [alone[text] for text in texts]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_a_used_detector_works_in_a_forked_worker(detector):
    expected = detector.predict(SENTENCES)
    context = multiprocessing.get_context("fork")
    answers = context.Queue()
    worker = context.Process(target=lambda: answers.put(detector.predict(SENTENCES)), daemon=True)
    worker.start()
    assert answers.get(timeout=60) == expected


def test_a_pickle_is_small_and_keeps_the_settings():
    detector = nezaket.load(profile="fast", threshold=0.9, policy=nezaket.Policy(block=["elma"]))
    pickled = pickle.dumps(detector)
    texts = [*SENTENCES, "elmalar"]
    assert len(pickled) < 1000
    assert pickle.loads(pickled).predict(texts) == detector.predict(texts)


def test_the_unsure_band_follows_the_threshold(detector):
    moved = detector.with_settings(threshold=0.95)
    assert moved.predict(SENTENCES) == nezaket.load(threshold=0.95).predict(SENTENCES)
    assert [p.score for p in moved.predict(SENTENCES)] != [
        p.score for p in detector.predict(SENTENCES)
    ]
    assert all(p.offensive == (p.score >= 0.95) for p in moved.predict(SENTENCES))


@pytest.mark.parametrize("text", ["", " \n\t", "😂😂", "\ud83d", "\0", "@USER", "...", "12345"])
@pytest.mark.parametrize("profile", ["balanced", "accurate"])
def test_texts_with_nothing_to_read_are_harmless(text, profile):
    assert nezaket.load(profile=profile).predict(text).label == "NOT"


@given(st.lists(st.text(st.characters(), max_size=400), max_size=4))
def test_any_text_gets_a_verdict_and_sound_spans(detector, texts):
    predictions = detector.with_settings(threshold=0.01).predict(texts, spans=True)
    for text, prediction in zip(texts, predictions, strict=True):
        bounds = [0, *(n for span in prediction.spans for n in (span.start, span.end)), len(text)]
        assert 0 < prediction.score < 1
        assert bounds == sorted(bounds)


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (None, "found NoneType"),
        (b"salak", "found bytes"),
        ({"text": RUDE}, "found dict"),
        ([POLITE, float("nan")], "index 1 should be a string, found float"),
        ([POLITE, POLITE, "a" * 100_001], "index 2 has 100,001 characters"),
    ],
    ids=range(5),
)
def test_bad_texts_are_named(detector, texts, message):
    with pytest.raises(nezaket.InputError, match=message):
        detector.predict(texts)


@pytest.mark.parametrize(
    "setting",
    [{"profile": "quick"}, {"threshold": 50}, {"threshold": float("nan")}, {"threads": 0}],
)
def test_bad_settings_are_named(setting):
    with pytest.raises(nezaket.InputError, match=next(iter(setting))):
        nezaket.load(**setting)


def test_an_insult_at_the_end_of_the_longest_text_is_found(detector):
    harmless = (POLITE + " ") * 2490
    assert not detector.predict(harmless).offensive
    assert (
        detector.mask(harmless + "Siktir git şerefsiz.").removeprefix(harmless).startswith("******")
    )


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        (RUDE, "***** mısın sen?"),
        (POLITE, POLITE),
        ("<b>sa</b>lak mısın", "<b>**</b>*** mısın"),
        ("😀 İŞTE tam bir <b>SALAAAK</b>!", "😀 İŞTE tam bir <b>*******</b>!"),
        ("s.a.l.a.k mısın sen", "********* mısın sen"),
    ],
)
def test_masking(detector, text, masked):
    assert detector.mask(text) == masked


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("bekle bekle canim sikildi", "NOT"),
        ("bu dizide icim sikildi", "NOT"),
        ("bekle bekle ebem sikildi", "OFF"),
    ],
)
def test_the_neighbours_decide_a_word_typed_without_turkish_letters(detector, text, label):
    assert detector.predict(text).label == label


def test_an_attack_with_no_rude_word_gets_the_span_of_its_sentence(detector):
    attack = "Senin gibilerin bu ülkede yeri yok."
    for before in ("Bak şimdi. ", "bak şimdi \n"):
        assert detector.mask(before + attack) == before + "*" * len(attack)


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({}, float("inf")),
        ({"sys/fs/cgroup/cpu.max": "max 100000"}, float("inf")),
        ({"sys/fs/cgroup/cpu.max": "150000 100000"}, 1.5),
        ({"proc/self/cgroup": "0::/a/b", "sys/fs/cgroup/a/cpu.max": "200000 100000"}, 2),
        (
            {
                "sys/fs/cgroup/cpu/cpu.cfs_quota_us": "50000",
                "sys/fs/cgroup/cpu/cpu.cfs_period_us": "100000",
            },
            0.5,
        ),
        (
            {
                "sys/fs/cgroup/cpu/cpu.cfs_quota_us": "-1",
                "sys/fs/cgroup/cpu/cpu.cfs_period_us": "100000",
            },
            float("inf"),
        ),
    ],
)
def test_container_quotas(tmp_path, files, cores):
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    assert cgroup_quota(tmp_path) == cores
