"""Values bound to a telling name, in any syntax."""

import re
from collections.abc import Iterator

from gitmem.rules.secrets import values
from gitmem.rules.secrets.literals import Literal, read_literal
from gitmem.rules.secrets.names import Holds, credential_names, what_it_holds
from gitmem.rules.secrets.spans import Span

_BINDING = re.compile(
    r"""
      # A name and a value in two fields: Kubernetes, XML attributes, plists, Terraform variables.
      ["']? (?:</\w+>)? [\s,{]{1,40}+ (?:(?:type|description|sensitive)\ *=[^\n]{1,80}\s{1,20}){0,3}
      (?: ["']?(?i:value|default|ParameterValue)["']? \ {0,20} [:=] \ ? | <(?:string|value)> )
    | [\\"'`*\]]{0,3} [ \t]{0,40}+
      (?: (?: :\ ?&?[\w\[\]<>?|. ]{2,30}? | string ) \ =\       # a type between name and value
        | (?: [:?+]?= | :- | => | <- | -> | : ) (?![=:]) (?:\*\*(?=\ ))?
      ) (?: \ ?[|>][-+]?\n )? [ \t]{0,40}+
      (?: (?:new\ )?[\w.:]{3,30}\((?=["']) | \[(?=["']) )?      # wrapped, as in SecretStr("…")
    | (?:\ [\w:]{1,20}="[^"\n]{0,60}"){0,3} > \s{0,20} (?:<!\[CDATA\[)?  # an XML element
    | ["']\)? (?:,|\ or|\ \|\||\ \?\?) \ ? (?:default=)? (?=["'])  # a pair, or a fallback
    | \ (?:\|\||\?\?)\ (?=["'])
    | \( (?=["'])                                                # a setter
    """,
    re.VERBOSE,
)
_SPACE = re.compile(r"""["']?[ \t]{1,40}+(?!-)""")
# After these, a space is enough to bind a name to its value.
_DIRECTIVE = re.compile(r"(?:\b(?:ENV|setx?|setenv|define|login \S+|machine \S+) +|(?:^|\n)\s*)$")
_LINE_END = re.compile(r"[ \t]*(?:[\n#]|$)")
_PHRASE = re.compile(r"[a-z]+(?: [a-z]+){3,7}(?= *(?:\n|$))")
_VARIABLE = re.compile(r"[a-z]+(?:_[a-z]+)*_?\d?|[a-z]+(?:[A-Z][a-z]+)*\d?")
_TABLE_ROW = re.compile(r"^[^\n|]*\|.*", re.MULTILINE)
_TABLE_CELL = re.compile(r"[^|\s][^|]*")


def find(text: str) -> Iterator[Span]:
    for start, end, holds in credential_names(text):
        literal = _bound_value(text, start, end)
        if literal and _is_secret(literal, holds):
            yield literal.span(holds.value)
    if "|" in text:
        yield from _in_tables(text)


def _bound_value(text: str, start: int, end: int) -> Literal | None:
    if binding := _BINDING.match(text, end):
        phrase = _PHRASE.match(text, binding.end())
        if phrase and text.endswith(("phrase", "PHRASE"), start, end):
            return Literal(phrase[0], phrase.start())
        return read_literal(text, binding.end())
    if space := _SPACE.match(text, end):
        literal = read_literal(text, space.end())
        is_flag = text[start] == "-"
        is_directive = _DIRECTIVE.search(text[max(0, start - 60) : start]) and _LINE_END.match(
            text, literal.end + literal.quoted
        )
        if is_flag or is_directive or text[start:end].isupper():
            return literal
    return None


def _is_secret(literal: Literal, holds: Holds) -> bool:
    if not literal.quoted and _VARIABLE.fullmatch(literal.value):
        return values.is_key(literal.value) and holds.accepts(literal.value)
    if holds in (Holds.SECRET, Holds.KEY) and values.is_encoded_password(literal.value):
        return True
    return holds.accepts(literal.value)


def _in_tables(text: str) -> Iterator[Span]:
    """A cell is named by the heading of its column, or by the cell to its left."""
    columns: list[Holds | None] = []
    previous_end = -2
    for row in _TABLE_ROW.finditer(text):
        cells = list(_TABLE_CELL.finditer(text, row.start(), row.end()))
        names = [what_it_holds(cell[0]) if len(cell[0]) < 50 else None for cell in cells]
        if row.start() > previous_end + 1:
            columns = names
        previous_end = row.end()
        for index, cell in enumerate(cells):
            above = columns[index] if index < len(columns) else None
            holds = above or (names[index - 1] if index else None)
            if holds:
                literal = read_literal(text, cell.start())
                fills_cell = not text[literal.end : cell.end()].strip("`*\"' ")
                if fills_cell and _is_secret(literal, holds):
                    yield literal.span(f"{holds.value} in a table")
