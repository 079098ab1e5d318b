import pytest

from gitmem.model import globs

AGENTS = """\
# Billing service

Invoices are immutable.

## Testing

Run the unit tests first.

```sh
# not a heading
make test
```

### Fixtures

Build them in code.

## Releases

Tag from main, at the café.
"""
RULE = "---\ndescription: Writing components\n{}\n---\n# Components\n\nKeep them small.\n"


def test_an_instruction_file_is_split_at_its_headings(bring):
    got = bring({"AGENTS.md": AGENTS})
    assert {summary: it.detail for summary, it in got.learnings.items()} == {
        "Billing service": "Invoices are immutable.",
        "Testing (Billing service)": (
            "Run the unit tests first.\n\n```sh\n# not a heading\nmake test\n```"
        ),
        "Fixtures (Billing service / Testing)": "Build them in code.",
        "Releases (Billing service)": "Tag from main, at the café.",
    }
    fields = {(it.role, it.always, it.paths, it.evidence) for it in got.learnings.values()}
    assert fields == {("universal", False, (), ("AGENTS.md",))}


@pytest.mark.parametrize(
    "saved",
    [
        AGENTS.replace("\n", "\r\n").encode("utf-8-sig"),
        AGENTS.encode("utf-16"),
        AGENTS.encode("cp1252"),
        "\n\n" + AGENTS.replace("## Releases", "Releases\n--------"),
    ],
    ids=["crlf", "utf-16", "windows-1252", "underlined"],
)
def test_a_file_saved_in_another_way_says_the_same(solo, saved):
    solo.write({"AGENTS.md": AGENTS, "CLAUDE.md": saved})
    reply = solo.json("import", "--dry-run", "AGENTS.md", "CLAUDE.md")
    assert (reply["imported"], reply["duplicates"], reply["warnings"]) == (4, 4, [])


def test_copies_of_a_rule_become_one_learning_that_names_each_file(bring):
    text = "# CLAUDE.md\n\n## Style\n\nUse tabs.\n"
    got = bring({"GEMINI.md": text, ".github/copilot-instructions.md": text})
    assert got.only.summary == "Style (Project instructions)"
    assert got.only.evidence == ("GEMINI.md", ".github/copilot-instructions.md")


def test_instructions_in_a_subfolder_apply_to_that_folder(bring):
    got = bring({"app/[id]/AGENTS.md": "## Style\n\nUse tabs.\n\n## Tests\n\nNone.\n"})
    matches = globs.matcher(*got["Style (Instructions for app/[id])"].paths)
    assert matches("app/[id]/page.tsx")
    assert not matches("app/i/page.tsx")


def test_rules_without_a_heading_take_their_first_sentence(bring):
    got = bring({".cursorrules": "Prefer small modules. Name them well.\n", "CLAUDE.md": "@A.md\n"})
    assert got.only.summary == "Prefer small modules"
    assert "CLAUDE.md:1: passed over" in got.warnings


@pytest.mark.parametrize(
    ("name", "line", "paths", "always"),
    [
        ("a.mdc", "globs: **/*.{ts,js}, src/**", ("**/*.{ts,js}", "src/**"), False),
        ("a.mdc", 'globs: ["*.ts", "*.js"]\nalwaysApply: true', ("*.ts", "*.js"), True),
        ("a.mdc", 'globs: "*.ts", "*.js"\nALWAYSAPPLY: False', ("*.ts", "*.js"), False),
        ("a.mdc", "globs: *test, !keep.ts", ("*test", "!keep.ts"), False),
        ("a.mdc", "globs: **/*\nalwaysApply: false", (), False),
        ("a.mdc", "globs:\nalwaysApply:", (), False),
        ("a.instructions.md", "applyTo: '**/*.rb,Gemfile'", ("**/*.rb", "Gemfile"), False),
        ("a.instructions.md", "applyTo: '**'", (), False),
        (".windsurf/rules/a.md", "trigger: always_on", (), True),
    ],
)
def test_a_rule_keeps_its_meaning(bring, name, line, paths, always):
    got = bring({name: RULE.format(line)})
    assert (got.only.summary, got.only.detail) == ("Components", "Keep them small.")
    assert (got.only.when, got.only.paths, got.only.always) == ("Writing components", paths, always)
    assert not got.warnings


def test_a_long_rule_is_split_outside_code_fences_and_loses_no_line(bring):
    code = "````md\n" + "## In a fence\n\n```\ncode\n```\n\n" * 300 + "````"
    prose = "\n\n".join(f"Paragraph {number} of the long section." for number in range(400))
    text = RULE.format("globs: *.ts") + f"\n## Example\n\n{code}\n\n## Words\n\n{prose}\n"
    got = bring({"a.mdc": text})
    assert got["Example (Components)"].detail == code
    pieces = [got[f"Words, part {number} of 4 (Components)"].detail for number in range(1, 5)]
    assert "\n\n".join(pieces) == prose
    assert {it.paths for it in got.learnings.values()} == {("*.ts",)}


@pytest.mark.parametrize("name", ["AGENTS.md", "billing.mdc"])
def test_a_secret_refuses_its_part_only(bring, solo, secret, name):
    got = bring({name: AGENTS.replace("in code", f"with {secret}")})
    assert got.refused == [(f"{name}:14", "secret")]
    assert len(got.learnings) == 3
    solo.write({name: None})
    assert secret not in str(got.reply)
    assert not solo.holds(secret)


@pytest.mark.parametrize("folder", [".claude/rules", ".clinerules", ".windsurf/rules"])
def test_other_clients_rule_folders_are_read_as_rules(bring, folder):
    got = bring({f"{folder}/components.md": RULE.format("paths: [src/*.tsx]")}).only

    assert (got.role, got.when, got.paths) == ("universal", "Writing components", ("src/*.tsx",))
