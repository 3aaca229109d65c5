import pytest

import nezaket
from support import POLITE, ROOT, RUDE

SWEARING = "amk yine otobüsü kaçırdım"


@pytest.fixture
def with_policy(tmp_path):
    def load(content, **options):
        (tmp_path / "site.toml").write_text(content, "utf-8-sig")
        return nezaket.load(policy=tmp_path / "site.toml", **options)

    return load


def test_a_blocked_term_is_flagged_and_masked_in_any_form(with_policy):
    detector = with_policy('block = ["Işık"]')
    prediction = detector.predict("IŞIĞI açar mısın")
    assert (prediction.label, prediction.score, prediction.action) == ("OFF", 1, "block")
    assert detector.mask("isiklari kapat lütfen") == "******** kapat lütfen"
    assert not detector.predict(POLITE).offensive


def test_an_allowed_term_is_not_held_against_a_text_but_hides_no_other(with_policy):
    detector = with_policy('allow = ["salak"]')
    assert not detector.predict("Salaklar filmini dün izledim").offensive
    assert detector.mask("salak şerefsiz") == "salak ********"


def test_an_allowed_phrase_wins_over_a_blocked_word_inside_it(with_policy):
    detector = with_policy('allow = ["kaşar peyniri"]\nblock = ["kaşar"]')
    assert [p.label for p in detector.predict(["kaşar peyniri aldım", "kaşar aldım"])] == [
        "NOT",
        "OFF",
    ]


def test_a_blocked_phrase_wins_over_an_allowed_word_inside_it(with_policy):
    assert with_policy('allow = ["elma"]\nblock = ["elma suyu"]').predict("elma suyu").score == 1


def test_terms_match_capitals_typed_without_a_dotted_i(with_policy):
    detector = with_policy('block = ["bilet", "sik"]')
    assert [p.score == 1 for p in detector.predict(["BILET SATILIR", "SIK SIK GEL"])] == [
        True,
        False,
    ]


def test_a_forum_may_tolerate_swearing_but_not_attacks(detector, with_policy):
    assert detector.predict(SWEARING).category == "profanity"
    swearing, attack = with_policy("[thresholds]\nprofanity = 1").predict([SWEARING, RUDE])
    assert (swearing.label, swearing.action, attack.action) == ("NOT", "allow", "block")


def test_the_review_band(with_policy):
    score = nezaket.load(profile="fast").predict("çok saçma bir fikir").score
    near = {"profile": "fast", "threshold": score + 0.005}
    assert with_policy("review = 0.01", **near).predict("çok saçma bir fikir").action == "review"
    assert with_policy("review = 0", **near).predict("çok saçma bir fikir").action == "allow"


def test_an_argument_wins_over_the_file(with_policy):
    assert with_policy("threshold = 0.7").threshold == 0.7
    assert with_policy("threshold = 0.7", threshold=0.2).threshold == 0.2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("blok = []", "found 'blok'"),
        ('block = "elma"', "block should be a list"),
        ('block = ["@ali"]', "can never match"),
        ('allow = ["Elma"]\nblock = ["elma"]', "both allow and block"),
        ("[thresholds]\nswearing = 0.5", "'swearing'; expected one of profanity"),
        ("review = 10", "review should be a number from 0 to 1"),
        ("block = [", "cannot use the policy"),
    ],
)
def test_mistakes_are_named(with_policy, content, message):
    with pytest.raises(nezaket.InputError, match=message):
        with_policy(content)


def test_the_example_policy_loads():
    assert nezaket.load(policy=ROOT / "examples/site.toml").predict(SWEARING).action == "allow"
