"""How sentences speak of secrets. Every pattern is matched against lower-case text."""

import re
from dataclasses import dataclass
from typing import Self

_REACH = 140  # how far from a value its sentence is read, which also keeps a scan linear


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.VERBOSE)


@dataclass(frozen=True)
class Statement:
    """A claim that a value is a certain thing, in either word order."""

    noun_first: re.Pattern[str]
    value_first: re.Pattern[str]

    @classmethod
    def about(cls, noun: str, link: str) -> Self:
        gap = r"""[\s:,("'`*=>?-]{0,12}"""
        adverb = r"(?:\ (?:now|still|just|currently|always|simply|literally|actually))?"
        back_link = r"""
            (?: \( | (?:[a-z]+ed\ |works\ |which\ )? (?:is|was|as|that's|being|into)[ ] )
            (?:[\w'-]{1,20}\ ){0,5}?"""
        return cls(
            _pattern(rf"{noun} (?:{link} {adverb})? {gap} $"),
            _pattern(rf"""[\s,)"'`*-]{{0,6}} {back_link} {noun} (?!\ (?:{_TOPICS})\b)"""),
        )


_PASSWORD = r"""
    (?: pass(?:word|wd|phrase|code)s? | (?:pass|seed|recovery)\ phrase | \bp/?wd? | \bpsk | \bpword
      | (?:magic|secret)\ word | (?:recovery|backup)\ code )\b"""
_KEY = r"(?: token | (?:\b|api|_)key | secret | credential | \bpat | bearer | cookie )s?\b"
_STRONG_KEY = r"""
    (?: token | secret | credential | \bpat | \bkey(?=\ for|\ is|:|\ \() | licen[cs]e
      | (?:api|access|secret|private|master|admin|auth|app|application|service|account|license
          |licence|encryption|hmac|subscription|integration|ingest|write|shared)[ _-]?key
        (?:\ header)? )\b"""
_PIN = r"""
    (?: \bpin(?=\ (?:is|was|for|code|number)\b|:) | (?<=\bthe\ )pin
      | \b(?:sim|card|with|yubikey)\ pin | passcode | password
      | (?:door|unlock|access|alarm|recovery|backup|lock|safe)\ (?:code|combination) )\b
    (?:\ code|\ number)?"""
# After one of these, the noun is only the topic: "the token fix".
_TOPICS = r"fix|bug|change|commit|patch|rotation|reset|refresh|service|store|file|id|hash|policy"
# From a noun to its value: "… for the build server is", "… was changed to".
_LOOSE_LINK = r"""
    [^\n]{0,70}? (?: \b(?:is|was|are|to|be(?:en|ing)?|bec[oa]mes?|remains|reads|use|try)
                 | 's | [:=] )"""
_TIGHT_LINK = rf"""
    (?: \ (?:for|of|on|from|in|we|i|they|you|that|used|value|\() [^\n,;]{{0,60}}? )?
    (?: \ is | \ was | 's | [:=] | \ (?!{_TOPICS}) [a-z ]{{1,30}} :
      | (?:\ (?:is|was|got|has\ been))? (?:\ (?:set|reset|changed|rotated))? \ to
    )"""

FOR_THE_PASSWORD = _pattern(
    rf"""
    [\s"'`*]* (?:for|as|is)\ (?:[\w'-]{{1,20}}\ ){{0,4}} {_PASSWORD} (?!\ (?:{_TOPICS}))"""
)
PASSWORD_IS = Statement.about(_PASSWORD, _LOOSE_LINK)
PASSWORD_IS_EXACTLY = Statement.about(_PASSWORD, _TIGHT_LINK)
KEY_IS = Statement.about(_KEY, _LOOSE_LINK)
KEY_IS_EXACTLY = Statement.about(_STRONG_KEY, _TIGHT_LINK)
PIN_IS = Statement.about(_PIN, _TIGHT_LINK)

_ANY_CUE = _pattern(
    r"""
      pass | pw | psk | token | key | secret | cred | pat\b | bearer | cookie | pin | code
    | combination | log | sign | auth | lock | crypt | opens | protected | prompt | ask | connect
    | secured | guarded | htaccess | p/w | phrase | word | licen | seal
    | api | header | access | vpn | smtp | ftp | network | database | p12 | pfx
    | ssh | user | account | wi-?fi | sudo | admin | root | \ (?:in|into|as)\b
    """
)
ABOUT_GETTING_IN = _pattern(
    rf"""
    {_PASSWORD}
    | \b(?: log(?:s|ged|ging)?[ -]?(?:in|on)(?:to|s)? | sign(?:s|ed|ing)?[ -]?in(?:to)? | creds?
          | credentials? | authenticat\w+ | (?:unlock|decrypt)\w* | prompt(?:s|ed) | when\ asked
          | (?:gets?|got|lets?|log|sign)\ (?:\w+\ )?in(?:to)?
          | (?:protected|secured|guarded|encrypted|locked|opens)\ (?:with|by)
          | ht(?:access|passwd) | pass\ (?:for|is)
      )\b"""
)
ABOUT_ACCOUNTS = _pattern(
    r"""
    \b(?: auth | (?:super)?user(?:name)? | account | pass | secret | wi-?fi | sudo | root
        | admin(?:istrator)? | (?:connect|ssh)\ (?:\S+\ ){0,3}as | as\ [\w.@-]+\ with )\b"""
)
# Too common to count alone, but telling once a strange word is handed over.
ABOUT_GATES = _pattern(
    r"""
    \b(?: api | header | access | vpn | smtp | s?ftp | ssid | ldap | network | database | p12 | pfx
        | (?:key|trust)store | lock\ screen | unseals? | sign(?:s|ed)? | asks | prompt )\b"""
)
ABOUT_MAPS = _pattern(
    r"\b(?:cache\w*|object|s3|bucket|dedup\w+|lock|redis|row|map|entry|item|record|gpg|commits?)\b"
)
ABOUT_HASHES = _pattern(r"\b(?:commit|sha\d*|hash|digest|checksum|fingerprint)\b")
ABOUT_KEYS = _pattern(rf"{_KEY} | \bauth(?:enticat\w+|oriz\w+)?\b")
AUTHENTICATES_WITH = _pattern(r"\bauth(?:enticat\w+)?\ [^\n,;]{0,40}?\b(?:with|using)\ [\"'`]?$")
OFFERED = _pattern(r"(?:\b(?:with|using|uses?|type|enter|try|paste|and|is)|\ /) [\s\"'`*]+ $")
HANDED_OVER = _pattern(
    r"""
    (?: \b(?: with | using | uses? | type | enter | try | paste | give | supply | and | plus | is
            | (?:need|want|accept|take|expect|require)s? | key | code )
      | \ /
    ) [\s"'`*]+ $"""
)
USE_THE_KEY = _pattern(r"\b(?:uses?|using|with)\ (?:the\ |our\ )?key [\s\"'`*]+ $")
AS_USER_WITH = _pattern(
    r"\b(?:log|sign)\w{0,4}\ ?(?:in|on)\ [^\n]{0,40}?\bas\ \S{2,40}\ (?:with|using) [\s\"'`*]+ $"
)
UNIT = _pattern(r"\ ?(?:bits?|bytes|char|digits|seconds|minutes|days|hours|times|iter|rounds|ms)")
# "creds are deploy / ", "admin:"
USER_THEN = _pattern(
    r"""
    (?: \b(?: creds? | credentials? | log(?:ged)?[ -]?(?:in|on) | sign(?:ed)?[ -]?in | pass(?:word)?
            | authenticate | basic\ auth | account )\b [^\n]{0,60}?\ ["'`(]? [\w.@-]{2,40}
      | (?<![^\s"'`(]) (?:admin|root|administrator)
    ) ["'`]? (?: \ /\ | / | (?<=\w): ) ["'`]? $
    """
)
# Words that introduce a value as the name of something.
NAMES_A_THING = _pattern(
    r"""
    (?: (?<![a-z])
        (?: commit | sha\d* | rev(?:ision)? | version | tag | branch | migration | ticket | issue
          | hash(?:ed|es)? | digest | checksum | integrity | fingerprint | thumbprint | etag
          | serial | nonce | salt | trace | event | error | pool | class | method | column
          | variable | prefix | named? | called | ssh-\w+ | (?:public\ key|certificate)-----
          | identifier | (?:uu|gu|k|client|request|tenant|trace|key|user|app)?id
          | (?: public | publishable | cache | idempotency | host | site | gpg | pgp | rsa | kms
              | recv | partition | primary | object | dedupe? | lookup | lock
            ) [ _-]?key (?:\ for\ [\w -]{1,40}?)?
        )
      | (?:page|continuation|pagination|cursor) [ _-]?token
    ) s? (?:\ (?:is|was|to|of))? [\s:=,("'`*\#]{1,6} $
    """
)
NAMES_A_PLACE = _pattern(
    r"""
    (?<!log\ )(?<!sign\ ) \b(?: in|under|at|on|from|see|via|since|like|e\.g\. ) (?:\ the)?
    [\s("'`*]{1,6} $
    """
)
# These name a thing too, except in "the password for the backup user is".
NAMES_AN_OWNER = _pattern(
    r"""
    \b(?: user(?:name)? | host(?:name)? | pod | container | bucket | build | job | run | release
        | request | function | module | package | (?:in|on)\ as )
    (?:\ (?:is|was))? [\s:=,("'`*\#]{1,6} $
    """
)
BELONGS_TO = _pattern(rf"(?:{_PASSWORD}|{_KEY})\ (?:for|of|on)\ (?:(?!\ and\ )[^\n,;])*$")

_SENTENCE_END = re.compile(
    r"(?<=[a-z)`\"'])(?<!password(?=\?))[.?!]\s|(?<![:\n])\n\s*[\n#|*-]|(?<=-----)\n"
)
_REFERS_BACK = _pattern(r"\s*(?:it|that|this|use|try|type|enter|(?:\w+\ ){0,2}(?:one|value))\b")


@dataclass(frozen=True)
class Sentence:
    """The words on either side of a value."""

    before: str
    after: str

    @classmethod
    def around(cls, lowered: str, start: int, end: int) -> Self:
        *earlier, before = _SENTENCE_END.split(lowered[max(0, start - _REACH) : start])
        # The letter stands in for the value, so that a full stop right after it ends the sentence.
        after, *later = _SENTENCE_END.split("a" + lowered[end : end + _REACH])
        # "I changed the password. It is now …" carries its subject over, as a heading does.
        stands_alone = not before.strip("`\"'*> \n") and not after[1:].strip("`\"'* \n")
        if earlier and (stands_alone or _REFERS_BACK.match(before)):
            before = f"{earlier[-1]} {before}"
        if later and _REFERS_BACK.match(later[0]):
            after = f"{after} {later[0]}"
        return cls(before, after[1:])

    def mentions(self, topic: re.Pattern[str]) -> bool:
        return bool(topic.search(self.before) or topic.search(self.after))

    def leads_with(self, words: re.Pattern[str]) -> bool:
        return bool(words.search(self.before[-100:]))

    def states(self, claim: Statement) -> bool:
        return bool(claim.noun_first.search(self.before) or claim.value_first.match(self.after))


def has_cue_near(lowered: str, start: int, end: int) -> bool:
    """A quick test that rules out most words before any real work is done."""
    return bool(_ANY_CUE.search(lowered, max(0, start - _REACH), end + _REACH))
