"""Front matter lines that look typed, and that every YAML reader takes for the same values."""

import json
import re
from typing import Any

_WIDTH = 100
_KEYWORDS = frozenset({"y", "n", "yes", "no", "on", "off", "true", "false", "null"})
_PLAIN_IN_FLOW = re.compile(r"[^\W\d](?:[\w ./()'+=*@-]*[\w./)+*])?")
_PLAIN = re.compile(r"""[^\W\d](?:[\w ./()'+=*@,;?!"`-]*[\w./)+*?!"`])?""")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_DATE_KEYS = ("created", "updated", "expires")
# JSON leaves these as they are, but YAML would refuse them or take them for line breaks.
_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff\ud800-\udfff]")


def entry(key: str, value: Any) -> list[str]:
    """The lines for one top-level key."""
    name = _scalar(key, _PLAIN)
    if isinstance(value, dict) and value:
        return [f"{name}:", *(f"  {line}" for k, v in value.items() for line in entry(k, v))]
    if isinstance(value, list):
        line = f"{name}: {flow(value)}"
        if len(line) <= _WIDTH and not any(isinstance(item, dict) for item in value):
            return [line]
        return [f"{name}:", *(f"  - {flow(item)}" for item in value)] if value else [line]
    if key in _DATE_KEYS and isinstance(value, str) and _DATE.fullmatch(value):
        return [f"{name}: {value}"]
    return [f"{name}: {_scalar(value, _PLAIN)}"]


def flow(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{flow(k)}: {flow(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(flow(item) for item in value) + "]"
    return _scalar(value, _PLAIN_IN_FLOW)


def _scalar(value: Any, plain: re.Pattern[str]) -> str:
    if isinstance(value, str) and plain.fullmatch(value) and value.lower() not in _KEYWORDS:
        return value
    return _UNSAFE.sub(lambda m: f"\\u{ord(m[0]):04x}", json.dumps(value, ensure_ascii=False))
