import pytest
from hypothesis import given
from hypothesis import strategies as st

from nezaket.text.alphabet import from_codes
from nezaket.text.terms import compile_terms
from nezaket.text.windows import WHOLE_UP_TO, windows
from nezaket.text.words import find_words


def test_words_keep_disguises_and_part_at_sentence_ends():
    words = find_words(["s.ktir g*t a..k", "", "geldi.gitti😂😂, ali'ye"])
    found = [from_codes(words.codes[s:e]) for s, e in zip(words.starts, words.ends, strict=True)]
    assert found == ["s*ktir", "g*t", "a**k", "geldi", "gitti", "😂", "😂", "ali", "ye"]
    assert words.owners.tolist() == [0, 0, 0, 2, 2, 2, 2, 2, 2]


@given(st.lists(st.sampled_from(["bir", "iki.", "kelime", "x" * 25, "y" * 400]), max_size=200))
def test_windows_are_short_and_leave_nothing_out(words):
    text = " ".join(words)
    found = windows(text)
    assert all(end - start <= WHOLE_UP_TO for start, end in found)
    covered = {position for start, end in found for position in range(start, end)}
    assert all(letter == " " for position, letter in enumerate(text) if position not in covered)


@pytest.mark.parametrize(
    ("term", "matched", "unmatched"),
    [
        (
            "mal",
            ["mal", "malsınız", "mallardan", "malın", "mal'a", "maldı"],
            ["malzeme", "malatya", "malum", "kemal"],
        ),
        ("KÖPEK", ["köpeği", "kopekler", "kopegin", "köpekleriniz"], ["köpeğ", "köpekbalığı"]),
        ("sik", ["sik"], ["sık", "eksik", "sikke"]),
        ("am", ["am"], ["ama", "amca"]),
        ("kara liste", ["kara listeye"], ["kara", "liste"]),
        ("bahis*", ["bahissitesi"], ["bahsi"]),
        ("c++", ["c++"], ["c"]),
    ],
)
def test_terms_match_their_inflections_alone(term, matched, unmatched):
    pattern = compile_terms([term])
    assert [word for word in matched + unmatched if pattern.search(f"bu {word} işte")] == matched
