from datetime import date

import pytest

ADR = "# {}\n\nDate: 2026-02-12\n\n## Status\n\n{}\n\n## Context\n\nWhy.\n\n## Decision\n\nSo.\n"
FORM = """\
## Learning 1

**Title:** Retry with jitter
**Description:** Clients retry in step.
**Content:** Add a random delay:

```md
**Tags:** in a fence
```

**Tags:** #Retries #http

---

## Learning 2

**Title**: Pin Node **Content**: Laptops drift. **Tags**: node, ci
"""


def test_a_note_keeps_what_fits_and_reports_the_rest(bring):
    got = bring(
        {
            "notes/a.md": (
                "---\nTitle: Brewing: the basics\ntype: note\npermalink: brewing\n"
                "tags: #coffee #Water\ndate: 25.03.2026\nexpires: 03/04/2027\ntgas: x\n"
                "applies_when:\n  - Grinding\n  - Pouring\nstatus: resolved\n---\n"
                "## Observations\n- [method] Pour slowly\n"
            )
        }
    )
    it = got.only
    assert (it.summary, it.tags) == ("Brewing: the basics", ("coffee", "water"))
    assert it.detail == "## Observations\n- [method] Pour slowly"
    assert (it.when, it.created, it.active) == ("Grinding; Pouring", date(2026, 3, 25), True)
    for cause in ("type must be one of", "expires is ambiguous", "tgas; did you mean tags?"):
        assert cause in got.warnings


@pytest.mark.parametrize(
    ("text", "summary", "detail"),
    [
        ('+++\ntitle = "Use WAL"\n+++\nIt helps.\n', "Use WAL", "It helps."),
        ("---\ntitle: 'It's WAL'\na: &x 1\n---\nIt helps.\n", "It's WAL", "It helps."),
        ("---\n\n# Use WAL\n\nIt helps.\n\n---\n", "Use WAL", "---\n\nIt helps."),
        ("It helps.\n", "Write ahead", "It helps."),
        ("# " + "long " * 70 + "\n", "long " * 30 + "long...", ("long " * 70).strip()),
    ],
    ids=["toml", "not yaml", "rules", "no heading", "long title"],
)
def test_no_shape_of_note_is_refused(bring, text, summary, detail):
    got = bring({"write-ahead.md": text})
    assert (got.only.summary, got.only.detail) == (summary, detail)


def test_what_check_would_reject_costs_that_entry_only(bring):
    tags = ", ".join(f"t{number}" for number in range(40))
    got = bring({"a.md": f"---\ntags: {tags}\npaths: [{'a*' * 9}, src/**]\n---\n# Use WAL\n"})
    assert (len(got.only.tags), got.only.paths) == (32, ("src/**",))
    assert "more than 32" in got.warnings
    assert "wildcards" in got.warnings


def test_a_folder_says_what_it_passes_over(bring, solo, tmp_path):
    (tmp_path / "private.md").write_text("# Private\n\nNot for the team.\n")
    solo.write({"notes/deep/a.md": "# Use WAL\n", "notes/.obsidian/b.md": "# Settings\n"})
    (solo.path / "notes/link.md").symlink_to(tmp_path / "private.md")
    others = {"notes/README.md": "# Index\n", "notes/a.png": b"\0", "notes/app.json": "{}"}
    got = bring(others, "notes")
    assert got.only.evidence == ("notes/deep/a.md",)
    assert all(name in got.warnings for name in (*others, "notes/link.md"))


def test_decision_records_keep_their_status_and_successor(bring):
    got = bring(
        {
            "adr/0001-a.md": ADR.format("Use MySQL", "Accepted\n\nSuperseded by [3. P](0003-c.md)"),
            "adr/0002-b.md": "---\nstatus: superseded by ADR-0003\n---\n# Use SQLite\n",
            "adr/0003-c.md": ADR.format("Use Postgres", "Accepted"),
            "adr/0004-d.md": "# Use Oracle\n\n* **Status:** rejected\n",
            "adr/0005-e.md": ADR.format("Use files", "Superseded by ADR 99"),
            "adr/0006-f.md": "# Track status\n\n## Options\n\nStatus: deprecated\n",
        },
        "adr",
    )
    new = got["Use Postgres"]
    assert (new.type, new.created) == ("decision", date(2026, 2, 12))
    assert {summary: (it.status, it.superseded_by) for summary, it in got.learnings.items()} == {
        "Use MySQL": ("superseded", new.id),
        "Use SQLite": ("superseded", new.id),
        "Use Postgres": ("active", None),
        "Use Oracle": ("retired", None),
        "Use files": ("superseded", None),
        "Track status": ("active", None),
    }
    assert "not in this import" in got.warnings


def test_a_record_stays_superseded_when_its_successor_is_refused(bring, secret):
    old, new = ADR.format("Old", "Superseded by 2"), ADR.format("New", f"Accepted, {secret}")
    got = bring({"0001-a.md": old, "0002-b.md": new})
    assert (got.only.summary, got.only.status, got.only.superseded_by) == (
        "Old",
        "superseded",
        None,
    )


def test_the_form_gives_one_learning_for_each_title(bring):
    got = bring({"learnings.txt": FORM})
    first, second = got["Retry with jitter"], got["Pin Node"]
    assert (first.description, first.tags) == ("Clients retry in step.", ("retries", "http"))
    assert first.detail == "Add a random delay:\n\n```md\n**Tags:** in a fence\n```"
    assert (second.detail, second.tags) == ("Laptops drift.", ("node", "ci"))
