"""Characters that a reviewer cannot see."""

import re
import unicodedata
from collections.abc import Iterator

_INVISIBLE = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f"
    "\u200b-\u200f\u2028-\u202e\u2060-\u206f\u3164\ud800-\udfff\ufe00-\ufe0f\ufeff\uffa0"
    "\ufff0-\ufffb\ufffe\uffff\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)
# The only emoji that are spelt with tag characters: the flags of England, Scotland and Wales.
_FLAGS = [
    "\U0001f3f4" + "".join(chr(0xE0000 + ord(letter)) for letter in region) + "\U000e007f"
    for region in ("gbeng", "gbsct", "gbwls")
]
_JOINING_SCRIPTS = (
    *("ARABIC", "SYRIAC", "NKO", "MONGOLIAN", "DEVANAGARI", "BENGALI", "GURMUKHI", "GUJARATI"),
    *("ORIYA", "TAMIL", "TELUGU", "KANNADA", "MALAYALAM", "SINHALA", "MYANMAR", "KHMER"),
)
_UNSPACED_SCRIPTS = ("THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")


def positions(text: str) -> Iterator[int]:
    for found in _INVISIBLE.finditer(text):
        if not _is_needed(text, found.start()):
            yield found.start()


def describe(char: str) -> str:
    fallback = "broken Unicode" if "\ud800" <= char <= "\udfff" else "control character"
    return f"U+{ord(char):04X} ({unicodedata.name(char, fallback).lower()})"


def _is_needed(text: str, at: int) -> bool:
    """Whether an emoji or a script is spelt with the character at this place."""
    before, char, after = text[max(at - 1, 0) : at], text[at], text[at + 1 : at + 2]
    if char == "\u200d" and _is_emoji(after):
        return _is_emoji(text[max(at - 2, 0) : at].removesuffix("\ufe0f")[-1:])
    if char in "\u200c\u200d":
        return _written_in(before, _JOINING_SCRIPTS)
    if char == "\u200b":
        return _written_in(before, _UNSPACED_SCRIPTS)
    if "\u180b" <= char <= "\u180f":
        return _written_in(before, ("MONGOLIAN",))
    if char in "\u200e\u200f\u061c":
        nearby = text[max(at - 20, 0) : at + 20].replace("\u200f", "").replace("\u061c", "")
        lone = not _INVISIBLE.match(before)
        return lone and any(unicodedata.bidirectional(c) in ("R", "AL") for c in nearby)
    if "\ufe00" <= char <= "\ufe0f" or "\U000e0100" <= char <= "\U000e01ef":
        # One selector picks a symbol's shape. A run of them is a way to smuggle bytes.
        is_keycap = after == "\u20e3" and before in set("0123456789#*")
        return is_keycap or (not before.isascii() and not _INVISIBLE.match(before))
    return any(flag in text[max(at - 6, 0) : at + 6] for flag in _FLAGS if char in flag)


def _is_emoji(char: str) -> bool:
    return "\u2190" <= char <= "\u2bff" or "\U0001f000" <= char <= "\U0001faff"


def _written_in(char: str, scripts: tuple[str, ...]) -> bool:
    visible = bool(char) and not _INVISIBLE.match(char)
    return visible and unicodedata.name(char, "").startswith(scripts)
