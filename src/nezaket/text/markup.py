"""Hides HTML and BBCode without moving any other character."""

import html
import re

from nezaket.text.alphabet import INVISIBLE, MARKUP

_INLINE = (
    "a|abbr|b|big|cite|code|color|del|em|email|font|i|ins|kbd|mark|s|size|small|span|strike"
    "|strong|sub|sup|tt|u|url|user|wbr"
)
_BLOCK = (
    "align|article|aside|audio|blockquote|body|br|button|center|dd|details|div|dl|dt|figcaption"
    "|figure|footer|h[1-6]|head|header|hr|html|iframe|img|indent|label|left|li|list|main|media|meta"
    "|nav|ol|p|pre|q|quote|right|section|source|spoiler|summary|table|tbody|td|th|thead|time|title"
    "|tr|ul|video|youtube|attach|caption|col|colgroup|form|input|link|picture|script|style|svg"
    "|tfoot|o:p"
)
_NAME = rf"/?(?:(?P<inline>{_INLINE})|{_BLOCK})"
_FLAG = r"open|controls|hidden|nowrap|checked|disabled|selected|allowfullscreen|data-[\w-]+"
_ATTRIBUTE = rf"""\s+(?:[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+)|{_FLAG})"""

# Only known tags with well-formed attributes count, or angle brackets would hide an insult.
_TAGS = {
    "<": re.compile(
        rf"<{_NAME}(?:{_ATTRIBUTE})*\s*/?>|<!doctype html>|<!--(?:start|end)fragment-->",
        re.IGNORECASE,
    ),
    "[": re.compile(rf"\[{_NAME}(?:(?<!\[[bisu])(?: \w+)?=[^\[\]]*)?\]|\[\*\]", re.IGNORECASE),
}
_BETWEEN_TAGS = re.compile(rf"[^\s{MARKUP}](?:[^{MARKUP}]*[^\s{MARKUP}])?")
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z]{2,10});")


def _hide_tag(tag: re.Match[str]) -> str:
    return (MARKUP if tag["inline"] else " ") * len(tag[0])


def _decode_entity(entity: re.Match[str]) -> str:
    decoded = html.unescape(entity[0])
    if decoded == entity[0]:
        decoded = html.unescape(entity[0].lower())
    return decoded.ljust(len(entity[0]), INVISIBLE)


def hide_markup(text: str) -> str:
    """A text of the same length, with tags blanked and entities decoded."""
    for opener, tags in _TAGS.items():
        if opener in text:
            text = tags.sub(_hide_tag, text)
    return _ENTITY.sub(_decode_entity, text) if "&" in text else text


def outside_tags(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """The parts of `text[start:end]` between its tags, trimmed of space."""
    part = text[start:end]
    for tags in _TAGS.values():
        part = tags.sub(lambda tag: MARKUP * len(tag[0]), part)
    return [(start + each.start(), start + each.end()) for each in _BETWEEN_TAGS.finditer(part)]
