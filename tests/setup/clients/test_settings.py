"""Editing JSON with comments, on generated files."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from gitmem.setup.clients import jsonc
from gitmem.setup.clients.settings import Entry, Settings

OURS = Settings(
    "settings.json",
    (Entry(("servers",), "gitmem", {"args": ["mcp"]}), Entry(("rules", "deny"), None, "approve")),
)
gaps = st.lists(
    st.sampled_from([" ", "\t", "\n", "\r\n", "\n    ", '// a, "b" }\n', "/* ] \n */"]), max_size=2
).map("".join)
scalars = st.sampled_from(["1", "-2.5e3", "null", '"http://x/*"', '"\\" é"', '"approve"'])


@st.composite
def container(draw, brackets, children):
    parts = [draw(gaps) + child + draw(gaps) for child in draw(children)]
    trailing = draw(st.sampled_from(["", ","])) if parts else ""
    return brackets[0] + ",".join(parts) + trailing + draw(gaps) + brackets[1]


def an_object(**members):
    chosen = st.fixed_dictionaries({}, optional=members)
    pairs = chosen.map(lambda it: [f'"{key}": {value}' for key, value in it.items()])
    return container("{}", pairs.flatmap(st.permutations))


a_list = container("[]", st.lists(scalars, max_size=2))
roots = an_object(other=a_list, servers=an_object(db=scalars), rules=an_object(deny=a_list))
files = st.one_of(st.none(), gaps, st.tuples(gaps, roots, gaps).map("".join))


@settings(max_examples=300, deadline=None, derandomize=True)
@given(files)
def test_entries_go_in_once_and_come_out_leaving_the_same_bytes(before):
    found = OURS.found_in(before)
    after = OURS.wired(before, found).text
    value = jsonc.parse(after).value
    assert value["servers"]["gitmem"] == {"args": ["mcp"]}
    assert "approve" in value["rules"]["deny"]
    assert OURS.wired(after, found).text == after
    assert OURS.unwired(after, found).text == before


@settings(max_examples=30, deadline=None, derandomize=True)
@given(
    st.recursive(
        st.text() | st.integers(), lambda it: st.lists(it) | st.dictionaries(st.text(), it)
    )
)
def test_plain_json_reads_as_the_standard_library_reads_it(value):
    assert jsonc.parse(json.dumps(value, indent=1)).value == value


def test_an_entry_is_laid_out_like_its_neighbours():
    before = '{\n\t"servers": {\n\t\t"db": 1 // ours\n\t},\n\t"rules": {"deny": ["rm"]}\n}'
    assert OURS.wired(before, {}).text == (
        '{\n\t"servers": {\n\t\t"db": 1, // ours\n\t\t"gitmem": {\n\t\t\t"args": [\n\t\t\t\t"mcp"'
        '\n\t\t\t]\n\t\t}\n\t},\n\t"rules": {"deny": ["rm", "approve"]}\n}'
    )
