"""Secrets stated in sentences.

Wordings are endless, so this starts from the other end: find each word that is out of place in
ordinary writing, then ask whether the words around it are about getting in somewhere.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from gitmem.rules.secrets import values
from gitmem.rules.secrets.literals import Literal
from gitmem.rules.secrets.spans import Span


def _pattern(source: str) -> re.Pattern[str]:
    """Context is matched in lower case, which is much faster than ignoring case."""
    return re.compile(source, re.VERBOSE)


_PASSWORD = r"(?: pass(?:word|wd|phrase|code)s? | pass\ phrase | \bpwd? | \bpsk | \bpword )\b"
_KEY = r"(?: token | (?:\b|api|_)key | secret | credential | \bpat | bearer | cookie )s?\b"
_ACCESS = r"""
    \b(?: log(?:s|ged|ging)?[ -]?(?:in|on)(?:to|s)? | sign(?:s|ed|ing)?[ -]?in(?:to)? | creds?
        | credentials? | auth(?:enticat\w+)? | (?:unlock|decrypt)\w* | user(?:name)? | account
        | pass | secret | wi-?fi | sudo | prompt(?:s|ed) | admin | root
        | (?:gets?|got|lets?)\ (?:\w+\ )?in(?:to)? | (?:protected|encrypted|locked|opens)\ (?:with|by)
    )\b"""
# From a noun to its value: "… for the build server is now", "… was changed to".
_LINK = r"""
    (?: [^\n]{0,70}? (?: \b(?:is|was|are|to|be|becomes?|became|remains|reads|use|try)\b | 's | [:=] )
        (?: \ (?:now|still|just|currently|always|simply|literally|actually) )? )?
    [\s:,("'`*=>-]{0,12} $
    """
# From a value to its noun: "… is the staging", "… as the".
_BACK_LINK = r"""
    [\s,)"'`*-]{0,6} (?: \( | (?:is|was|as|for|that's|which\ is|being)\ ) (?: [\w'-]{1,20}\ ){0,5}?
    """

_ANY_CUE = _pattern(
    r"pass|pw|psk|token|key|secret|cred|pat\b|bearer|cookie|log|sign|auth|lock|crypt|user|account"
    r"|wi-?fi|sudo|prompt|admin|root|pin|code|\ in\ |opens|protected|combination"
)
_ABOUT_PASSWORDS = _pattern(_PASSWORD)
_ABOUT_ACCESS = _pattern(_ACCESS)
_ABOUT_KEYS = _pattern(rf"{_KEY} | \bauth(?:enticat\w+)?\b")
_PASSWORD_IS = _pattern(_PASSWORD + _LINK)
_IS_THE_PASSWORD = _pattern(_BACK_LINK + _PASSWORD)
_KEY_IS = _pattern(_KEY + _LINK)
_IS_THE_KEY = _pattern(_BACK_LINK + _KEY)
_PIN = r"""
    (?: (?:\b(?:the|my|our|its|with)\ (?:[\w-]{1,20}\ ){0,3})pin | passcode | password | pin\ code
      | (?:door|unlock|access|alarm|recovery|backup|lock)\ (?:code|combination) )\b"""
_PIN_IS = _pattern(
    rf"{_PIN} (?:\ (?:for|on|of|to)\ [\w' -]{{1,40}}?)? (?:\ is|\ was|\ to|:)? [\s`'\"*]+ $"
)
_IS_THE_PIN = _pattern(rf"{_BACK_LINK} (?:pin|passcode|password)\b")
_UNIT = _pattern(r"\ ?(?:bits?|bytes|char|digits|seconds|minutes|days|hours|times|iter|rounds|ms)")
_USER_THEN = _pattern(
    r"""
    \b(?: creds? | credentials? | log(?:ged)?[ -]?(?:in|on) | sign(?:ed)?[ -]?in | pass(?:word)? )\b
    [^\n]{0,60}? \b(?:is|are|as|with|using|use|:|)\ ["'`]? [\w.@-]{2,40} ["'`]? (?:\ /\ |/|(?<=\w):) ["'`]? $
    """
)
# Words that introduce a value as the name of something, which is no secret.
_LABELLED = _pattern(
    r"""
    (?: \b(?: commit|sha\d*|rev(?:ision)?|hash(?:ed|es)?|digest|checksum|fingerprint|thumbprint|etag
            | uuid|guid|kid|serial|nonce|salt|version|release|tag|branch|build|job|run|request|trace
            | ticket|issue|pod|container|host(?:name)?|bucket|class|function|method|module|package
            | column|variable|error|prefix|named?|called|user(?:name)?|integrity|ssh-\w+|identifier
            | (?:public|publishable|cache|idempotency|host|site|gpg|pgp|partition|primary|object)[ _-]?key
            | (?:page|continuation|pagination|cursor)[ _-]?token | \w*id(?<!valid)(?<!said)
          )s?
        (?:\ (?:is|was|to|of))?
      | \b(?: in|under|at|on|from|see|by|via|since|like|e\.g\.) (?:\ the)?
    ) [\s:=,("'`*\#]{1,6} $
    """
)
_CANDIDATE = re.compile(
    r"""
      (?<![^\s(]) ["'`] (?P<phrase> [a-z]{2,20}+ (?:\ [a-z]{2,20}+){3,9} ) ["'`]
    | (?<![^\s"'`]) (?! [A-Za-z][a-z]*+ [.,:;)]*+ (?![^\s"'`]) ) (?P<word> [^\s"'`]{4,}+ )
    """,
    re.VERBOSE,
)
_PAIR = re.compile(r"[a-z][\w.@-]{1,40}[:/](?!/)")
_SENTENCE_END = re.compile(r"(?<=[a-z)`\"'])[.?!]\s|(?<![:\n])\n\s*[\n#|*-]")
_REFERS_BACK = _pattern(
    r"\s*(?:it|that|this|use|try|type|enter|(?:the\ )?(?:\w+\ )?(?:one|value))\b"
)
_REACH = 140


@dataclass(frozen=True)
class _Context:
    """The rest of the sentence around a word, in lower case."""

    before: str
    after: str

    def mentions(self, topic: re.Pattern[str]) -> bool:
        return bool(topic.search(self.before) or topic.search(self.after))

    def states(self, noun_first: re.Pattern[str], value_first: re.Pattern[str]) -> bool:
        return bool(noun_first.search(self.before) or value_first.match(self.after))


def find(text: str) -> Iterator[Span]:
    lowered = text.lower()
    for literal in _candidates(text):
        if not _ANY_CUE.search(lowered, max(0, literal.start - _REACH), literal.end + _REACH):
            continue
        if kind := _judge(literal.value, lowered, literal):
            yield literal.span(kind)


def _candidates(text: str) -> Iterator[Literal]:
    """Every word but the plain ones, and quoted phrases."""
    for match in _CANDIDATE.finditer(text):
        if match["phrase"]:
            yield Literal(match["phrase"], match.start("phrase"))
            continue
        opened = match["word"].lstrip("(").removeprefix("**")
        word = opened.rstrip(".,;:)?").removesuffix("**")
        start = match.end() - len(opened)
        user = _PAIR.match(word)
        skipped = user.end() if user else 0
        yield Literal(word[skipped:], start + skipped)


def _judge(value: str, lowered: str, literal: Literal) -> str | None:
    if values.is_pin(value):
        context = _context(lowered, literal)
        is_stated = context.states(_PIN_IS, _IS_THE_PIN) and not _UNIT.match(context.after)
        return "PIN in a sentence" if is_stated else None
    if not values.could_be_password(value):
        return None
    context = _context(lowered, literal)
    if _LABELLED.search(context.before[-40:]):
        return None
    if _is_password(value, context):
        return "password in a sentence"
    if _is_key(value, context):
        return "key or token in a sentence"
    return None


def _is_password(value: str, context: _Context) -> bool:
    is_paired = bool(_USER_THEN.search(context.before))
    if context.before.endswith(("/", ":")) and not is_paired:
        return False
    if values.looks_like_password(value):
        return context.mentions(_ABOUT_PASSWORDS) or context.mentions(_ABOUT_ACCESS)
    if not (is_paired or context.states(_PASSWORD_IS, _IS_THE_PASSWORD)):
        return False
    return values.is_key(value) or values.is_passphrase(value) or _is_word_and_number(value)


def _is_word_and_number(value: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z]{4,}[-_.]?\d+[a-z]*!?|[A-Z][A-Za-z]{6,}!", value))


def _is_key(value: str, context: _Context) -> bool:
    if len(value) < 16 or not values.is_key(value) or context.before.endswith("/"):
        return False
    if context.states(_KEY_IS, _IS_THE_KEY):
        return True
    return (
        context.mentions(_ABOUT_KEYS) and not values.could_be_identifier(value) and len(value) >= 20
    )


def _context(lowered: str, literal: Literal) -> _Context:
    *earlier, before = _SENTENCE_END.split(lowered[max(0, literal.start - _REACH) : literal.start])
    # "I changed the password. It is now …" carries its subject over.
    if earlier and _REFERS_BACK.match(before):
        before = f"{earlier[-1]} {before}"
    after, *later = _SENTENCE_END.split("a" + lowered[literal.end : literal.end + _REACH])
    if later and _REFERS_BACK.match(later[0]):
        after = f"{after} {later[0]}"
    return _Context(before, after[1:])
