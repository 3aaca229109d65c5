import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nezaket.text.alphabet import upper
from nezaket.text.normalise import normalise, normalise_aligned

awkward = st.lists(
    st.sampled_from(
        [*"asıİIk014@$.*! \n\u200b\u0327\u0307\ud83d😂#", "<b>", "</p>", "&amp;", "http://", "url"]
    )
    | st.characters(),
    max_size=30,
).map("".join)
turkish = st.text("abcçdefgğhıijklmnoöprsştuüvyzâ .,!", max_size=40)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("IŞIK İYİ", "ışık iyi"),
        ("i\u0307yi kâğıt", "iyi kağıt"),
        ("  iki\n\tsatır ", "iki satır"),
        ("@USER @ayse.k_34 selam", "selam"),
        ("bak https://ornek.com/a?b=1 ve www.ornek.com URL", "bak ve"),
        ("ayse@ornek.com.tr yaz", "ayse yaz"),
        ("@mk bak www.ornek.com,salak", "amk bak ,salak"),
        ("<o:p><td nowrap>bir</td></o:p>[b=iki üç]", "bir [b=iki üç]"),
        ("#GüzelGün", "güzelgün"),
        ("salaaaak!!!!! saat", "salak!! saat"),
        ("s a l a k mısın", "salak mısın"),
        ("o s.a.l.a.k h.e.r.i.f", "o salak herif"),
        ("s - a - l - a - k", "salak"),
        ("o da a b", "o da a b"),
        ("g3r1z3k4l1 $erefsiz s@l@k", "gerizekali serefsiz salak"),
        ("5km 2024 3g 100 lira", "5km 2024 3g 100 lira"),
        ("ѕаlаk ｓａｌａｋ 𝐬𝐚𝐥𝐚𝐤 🅢🅐🅛🅐🅚", "salak salak salak salak"),
        ("sa\u200bla\u00adk \ud83d", "salak"),
        ('<p class="x">sa<b>la</b>k</p><br/>&#351;ey&nbsp;bu', "salak şey bu"),
        ("[quote=ali][B]selam[/B][/quote]nasılsın", "selam nasılsın"),
        ("<salak> <b salak herif> [aptal] 3 < 5", "<salak> <b salak herif> [aptal] 3 < 5"),
        ("þerefsiz ýþýk", "şerefsiz ışık"),
    ],
)
def test_spellings(text, expected):
    assert normalise([text]) == [expected]


@given(st.lists(awkward, max_size=5))
def test_a_text_does_not_depend_on_its_batch(texts):
    assert normalise(texts) == [normalise([text])[0] for text in texts]


@given(turkish)
def test_case_and_composition_do_not_matter(text):
    variants = [text, upper(text), unicodedata.normalize("NFD", upper(text)), "\u200b".join(text)]
    assert len(set(normalise(variants))) == 1


@given(st.lists(awkward, max_size=4))
def test_offsets_run_forward_inside_the_text(texts):
    aligned = normalise_aligned(texts)
    assert [each.text for each in aligned] == normalise(texts)
    for text, each in zip(texts, aligned, strict=True):
        bounds = [
            0,
            *(n for pair in zip(each.starts, each.ends, strict=True) for n in pair),
            len(text),
        ]
        assert bounds == sorted(bounds)
        assert len(each.starts) == len(each.text)


def test_offsets_take_in_stretching_and_accents_but_not_markup():
    text = "😀 <b>s\u0327eyyyy</b> x"
    (aligned,) = normalise_aligned([text])
    assert aligned.text == "😀 şey x"
    assert text[aligned.starts[2] : aligned.ends[4]] == "s\u0327eyyyy"
