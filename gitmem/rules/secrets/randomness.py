"""Tells text that a generator made from text that a person wrote."""

import re
from itertools import pairwise

# The letters that commonly follow each letter in English words and in identifiers.
_FOLLOWERS = {
    "a": "bcdfgiklmnprstuvwxyz", "b": "aeijlorsuy", "c": "acehiklorstuy", "d": "abdegilorsuy",
    "e": "abcdefgilmnopqrstuvwxy", "f": "aefilortuy", "g": "aeghilnorsu", "h": "aeimortuy",
    "i": "abcdefgklmnoprstvxz", "j": "aeosu", "k": "aeisu", "l": "adefilopstuvy",
    "m": "abeilmopsuy", "n": "acdefgiklnopstuvy", "o": "abcdefgijklmnoprstuvwxy",
    "p": "aehiloprstuy", "q": "lu", "r": "abcdefgiklmnoprstuvy", "s": "acehiklmopqstuwy",
    "t": "acehilmoprstuwy", "u": "abcdefgilmnprst", "v": "aeio", "w": "aehinors",
    "x": "aceipt", "y": "eilmnopst", "z": "aeio",
}  # fmt: skip
_ALPHANUMERIC = re.compile(r"[A-Za-z0-9]+")
_HEX = re.compile(r"(?=.*[a-f])(?=.*\d)[0-9a-f]{12,}", re.IGNORECASE)
_SAMPLE = 256  # enough to judge by, however long the value is


def is_random(value: str) -> bool:
    """Whether the neighbouring characters of `value` are mostly strangers to each other."""
    runs = _ALPHANUMERIC.findall(value[:_SAMPLE])
    if _HEX.fullmatch("".join(runs)):
        return True
    pairs = [pair for run in runs for pair in pairwise(run)]
    if len(pairs) < 6:
        return False
    # A short sample is odd by chance more often, so it has to be odder.
    needed = 0.42 if len(pairs) < 12 else 0.33 if len(pairs) < 24 else 0.28
    return sum(_oddness(*pair) for pair in pairs) / len(pairs) >= needed


def _oddness(first: str, second: str) -> float:
    if first.isdigit() or second.isdigit():
        return 0.15 if first.isdigit() and second.isdigit() else 0.8
    if first.islower() and second.isupper():
        return 0.8  # camel case does this once a word, and a generator every fourth character
    return 0 if second.lower() in _FOLLOWERS[first.lower()] else 1
