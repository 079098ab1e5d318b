"""Passwords that only their position gives away, in a command, a statement or a call."""

import re
from collections.abc import Iterator

from gitmem.rules.secrets import values
from gitmem.rules.secrets.literals import Literal, read_literal
from gitmem.rules.secrets.spans import Span

_USER_FLAG = r"(?:-[a-zA-Z]{0,4}[uUa]|--(?:proxy-)?user|--auth)"
_USER = r"""["']?[\w.@\\$-]{0,60}"""

# A short flag means something else to each program: `-p` is a port to ssh and to docker run.
_PASSWORD_FLAGS = {
    r"(?:mysql|mariadb-?)\w{0,12}|7za?|(?:un)?rar": r"-p",
    r"sshpass|login|mongo\w{0,8}|cqlsh|cypher-shell|beeline|rabbitmqadmin": r"-p[ =]?",
    r"sqlcmd|bcp|isql|mosquitto_[ps]ub|ipmitool|(?:un)?zip|ssh-keygen": r"-[PN]\ ?",
    r"redis-cli|valkey-cli": r"-a\ |(?i:auth)\ ",
    r"ldap\w{3,8}|add-(?:generic|internet)-password": r"-w\ ?",
    r"openssl": r"-[kK]\ ",
    r"snmp-server": r"community\ ",
    r"snmp(?:walk|get|set)": r"-c\ ",
    r"mc": r"https?://\S{1,80}\ \S{1,40}\ ",
    r"curl|https?|httpie|xh|lftp": rf"{_USER_FLAG}[ =]?{_USER}[:,]",
    r"smbclient|rpcclient": rf"-U\ ?{_USER}%",
    r"htpasswd": r"-\w{0,4}b\w{0,4}\ (?:-\w\ )?(?:\S{0,60}[./]\S{0,60}\ )?[\w-]{1,40}\ ",
    r"rabbitmqctl": r"(?:add_user|change_password)\ \S{1,40}\ ",
    r"net\ use|net\ user": r"(?:/user:)?[\w\\.-]{1,60}\ ",
    r"vault": r"(?:login|unseal)\ ",
}
_FLAGS = [
    (re.compile(program), re.compile(rf"(?<=\s)(?:{flag})", re.VERBOSE))
    for program, flag in _PASSWORD_FLAGS.items()
]
_PROGRAM = re.compile(rf"\b(?:{'|'.join(_PASSWORD_FLAGS)})(?= )")
_ARGUMENTS = re.compile(r"(?:\\\n|[^\n]){0,400}")

# Each pattern ends where the password starts.
_POSITIONS = (
    (
        "password in an SQL statement",
        "identified",
        r"IDENTIFIED \s{1,9} (?:WITH\ \w{1,40}\ )? BY \s{1,9}",
    ),
    ("password in an SQL statement", "password", r"\bPASSWORD \ (?=')"),
    (
        "password in a call",
        "",
        r"""
        (?: auth|cred|login|connect|sign_?in ) \w{0,20} ["']? \ ?[=:]?\ ? [(\[]
        (?: \s{0,20} (?: "[^"\n]{0,100}" | '[^'\n]{0,100}' | [\w.]{1,30} ) , ){1,2} \s{0,20}
        (?= ["'][^"'\s]{1,100}["'] \s{0,20} [)\]] )
        """,
    ),
    (
        "key in a call",
        "(",
        r"""
        (?: \bFernet\( | \bhmac\.new\( | createHmac\(["']\w{3,10}["'],\ ?
          | \bjwt\.(?:sign|verify|encode|decode)\( (?:[\w.]{1,30}|\{[^}\n]{0,100}\}) ,\ ?
        ) (?= b?["'] )
        """,
    ),
    (
        "password in a command",
        "echo",
        rf"""
        echo \ (?:-n\ )? (?:{_USER}:)?
        (?= \S{{1,200}} \ ?\|\ ? [^\n]{{0,100}}? (?:chpasswd|-stdin|sudo\ -S|kinit|with-token) )
        """,
    ),
    ("password in a command", "securestring", r"ConvertTo-SecureString \ (?:-String\ )?"),
    (
        "password in a .pgpass line",
        ":",
        r"""
        (?<![^\s`'"]) [\w.*-]{1,80} : (?:[56]\d{3}|\*) :  # host and port
        [a-z_*][\w-]{0,40} : [a-z_][\w-]{0,40} :          # database and user
        """,
    ),
)
_PATTERNS = [
    (kind, needed, re.compile(pattern, re.VERBOSE | re.IGNORECASE))
    for kind, needed, pattern in _POSITIONS
]


def find(text: str) -> Iterator[Span]:
    for kind, literal in _candidates(text):
        if values.could_be_password(literal.value):
            yield literal.span(kind)


def _candidates(text: str) -> Iterator[tuple[str, Literal]]:
    for position in _flag_ends(text):
        yield "password on a command line", read_literal(text, position)
    lowered = text.lower()
    for kind, needed, pattern in _PATTERNS:
        if needed in lowered:
            for match in pattern.finditer(text):
                yield kind, read_literal(text, match.end())


def _flag_ends(text: str) -> set[int]:
    ends: set[int] = set()
    for program in _PROGRAM.finditer(text):
        arguments = _ARGUMENTS.match(text, program.end())
        for name, flag in _FLAGS:
            if arguments and name.fullmatch(program[0]):
                ends.update(match.end() for match in flag.finditer(text, *arguments.span()))
    return ends
