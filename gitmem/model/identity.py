"""When two texts are the same statement, and the ids that follow from that."""

import base64
import hashlib
import re
import unicodedata
from functools import lru_cache

_FILLER = frozenset({"a", "an", "the", "please", "simply", "basically", "really"})
_DASHES = frozenset("-\N{EN DASH}\N{EM DASH}")
_OPENERS = "\"'(*\N{LEFT DOUBLE QUOTATION MARK}\N{LEFT SINGLE QUOTATION MARK}"
_CLOSERS = "\"')*.,;:!?\N{RIGHT DOUBLE QUOTATION MARK}\N{IDEOGRAPHIC FULL STOP}"
_CODE = re.compile(r"(```.*?```|`[^`\n]+`)", re.DOTALL)
_PLAIN_WORD = re.compile(r"[^\W\d_]+(?:['-][^\W\d_]+)*")
_SLUG_LENGTH = 40


@lru_cache(maxsize=4096)
def statement(summary: str, detail: str) -> str:
    """A key that is equal for the same words, give or take case, punctuation and filler.

    It errs towards "different": a lost correction costs more than a repeated proposal. So code,
    flags, operators and numbers keep every character, and `-d` is not `-D`.
    """
    return digest(" ".join(_words(summary)), " ".join(_words(detail)), length=24)


def generated_id(summary: str, detail: str) -> str:
    name = slug(" ".join(_words(summary))) or "learning"
    return f"{name}-{statement(summary, detail)[:8]}"


def digest(*parts: str, length: int = 8) -> str:
    raw = hashlib.sha256("\0".join(parts).encode(errors="surrogatepass")).digest()
    return base64.b32encode(raw).decode().lower()[:length]


def slug(text: str, length: int = _SLUG_LENGTH) -> str:
    """Lower-case ASCII words and dashes, cut between words: safe as a file or branch name."""
    plain = unicodedata.normalize("NFKD", text.lower())
    plain = "".join(char for char in plain if char != "'" and not unicodedata.combining(char))
    joined = "-".join(re.findall(r"[a-z0-9]+", plain))
    if len(joined) <= length:
        return joined
    return joined[: length + 1].rpartition("-")[0] or joined[:length]


def _words(text: str) -> list[str]:
    words: list[str] = []
    for number, piece in enumerate(_CODE.split(unicodedata.normalize("NFC", text))):
        if number % 2:
            words.append(piece.strip("`"))
            continue
        for token in piece.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'").split():
            word = token.casefold() if token.isalpha() else _normalised(token)
            # What is left of "`code`." once the code is gone is punctuation, too.
            trails_code = number > 0 and piece.startswith(token) and not token.strip(_CLOSERS)
            if word not in _FILLER and word not in _DASHES and not trails_code:
                words.append(word)
    return words


def _normalised(token: str) -> str:
    bare = token.lstrip(_OPENERS).rstrip(_CLOSERS)
    if _PLAIN_WORD.fullmatch(bare) and token.startswith("*") == ("*" in token[1:]):
        return bare.casefold()
    return token.rstrip(".,;:!?") or token
