"""What each code point becomes in normalised text, and whether it is a letter or a digit."""

import unicodedata

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.uint32]

MARKUP = "\U0010fffe"
"""Stands in for markup, which belongs to no word."""
INVISIBLE = "\u200b"
"""Stands in for a character that is dropped but belongs to the word before it."""

LETTER, DIGIT, MARK = 1, 2, 4

_TURKISH_LETTERS = "çğıöşü"
_WITHOUT_TURKISH_LETTERS = str.maketrans(_TURKISH_LETTERS + "ÇĞİÖŞÜ", "cgiosuCGIOSU")

# Letters are matched by shape, so a capital and its small form may differ (Greek Η and η).
_LOOK_ALIKES = {
    **dict(zip("АВЕКМНОРСТУХЅІЈҮҺԚԜ", "abekmhopctyxsıjyhqw", strict=True)),
    **dict(zip("авекмнорстухѕіјүһԛԝԁɡгпҫӧӦҪ", "abekmhopctyxsijyhqwdgrnçööç", strict=True)),
    **dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΥΧαειικνορτυχ", "abezhıkmnoptyxaeiikvoptux", strict=True)),
    **dict(zip("ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘʀꜱᴛᴜᴠᴡʏᴢ", "abcdefghijklmnoprstuvwyz", strict=True)),
    **dict(zip("șȘǧǦəƏøØłŁ", "şşğğeeooll", strict=True)),
    # Windows-1254 text that was read as Latin-1.
    **dict(zip("ýÝþÞðÐ", "ıişşğğ", strict=True)),
    **dict(zip("’‘`´“”„«»–—…", '\'\'\'\'"""""--.', strict=True)),
    "#": " ",
}
_BLANK_LETTERS = "\u115f\u1160\u3164\uffa0\u2800"

COMBINED = {
    ("c", "\u0327"): "ç",
    ("g", "\u0306"): "ğ",
    ("g", "\u030c"): "ğ",
    ("ı", "\u0307"): "i",
    ("o", "\u0308"): "ö",
    ("s", "\u0327"): "ş",
    ("s", "\u0326"): "ş",
    ("u", "\u0308"): "ü",
    ("y", "\u0301"): "ı",
}
"""The accents that make another letter; all others are dropped."""


def lower(text: str) -> str:
    """Lower-case by Turkish rules: I becomes ı and İ becomes i."""
    return text.replace("I", "ı").replace("İ", "i").lower()


def upper(text: str) -> str:
    """Upper-case by Turkish rules: i becomes İ and ı becomes I."""
    return text.replace("i", "İ").upper()


def without_turkish_letters(text: str) -> str:
    """The text as typed on a keyboard that lacks ç, ğ, ı, ö, ş and ü."""
    return text.translate(_WITHOUT_TURKISH_LETTERS)


def fold_character(character: str) -> str:
    """The one character that stands for this one in normalised text."""
    if character in _LOOK_ALIKES:
        return _LOOK_ALIKES[character]
    category = unicodedata.category(character)
    if character.isspace() or category == "Cc" or character in _BLANK_LETTERS:
        return " "
    if category in ("Cf", "Cs"):
        return INVISIBLE
    if category[0] == "M":
        return character
    if "\U0001f150" <= character <= "\U0001f189":  # Letters in black circles and squares.
        return chr(ord("a") + (ord(character) - 0x1F150) % 32)
    base, *accents = list(unicodedata.normalize("NFKD", character))
    if not all(unicodedata.category(accent)[0] == "M" for accent in accents):
        return character
    base = _LOOK_ALIKES.get(base) or lower(base)[0]
    return COMBINED.get((base, accents[0]), base) if accents else base


def _kind(character: str) -> int:
    return {"L": LETTER, "N": DIGIT, "M": MARK}.get(unicodedata.category(character)[0], 0)


# Filled as characters are met, since filling all of Unicode would take a second at start-up.
_folded = np.zeros(0x110000, np.uint32)
_kinds = np.zeros(0x110000, np.uint8)


def fold(codes: Codes) -> Codes:
    """`fold_character` for a whole array."""
    folded = _folded.take(codes)
    if np.count_nonzero(folded) < len(folded):
        for code in np.unique(codes[folded == 0]).tolist():
            character = fold_character(chr(code))
            # The kind goes in first, for a thread that already sees the folded code.
            _kinds[ord(character)] = _kind(character)
            _folded[code] = ord(character)
        folded = _folded.take(codes)
    return folded


def kinds(folded: Codes) -> NDArray[np.uint8]:
    """LETTER, DIGIT, MARK or 0 for each code that came out of `fold`."""
    return _kinds.take(folded)


def to_codes(text: str) -> Codes:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def from_codes(codes: Codes) -> str:
    return str(codes.astype("<u4", copy=False).data, "utf-32-le")


# The normaliser writes these letters itself, so their kinds must be known from the start.
fold(to_codes("abcdefghijklmnopqrstuvwxyz" + _TURKISH_LETTERS))
