import pytest

from gitmem.model import globs


@pytest.mark.parametrize(
    ("glob", "fits", "does_not_fit"),
    [
        ("*.py", "src/a.py", "src/a.pyc"),
        ("./a.py", "a.py", "src/a.py"),
        ("src/*.py", "src/a.py", "lib/src/a.py"),
        ("src/**/*.{ts,tsx}", "src/a/b.tsx", "src/a/b.js"),
        ("{app,lib/{a,b}}/**", "lib/b/c.rb", "lib/c/c.rb"),
        ("**.cs", "src/a.cs", "src/a.css"),
    ],
)
def test_a_glob_matches_as_in_gitignore_with_braces(glob, fits, does_not_fit):
    assert globs.matcher(glob)(fits)
    assert not globs.matcher(glob)(does_not_fit)


@pytest.mark.parametrize(
    ("glob", "cause"),
    [
        ("{a,b}" * 9, "256 alternatives"),
        ("*a" * 9, "8 wildcards"),
        ("*a" * 5, "in one name"),
        ("a" * 1001, "1,000"),
    ],
    ids=["braces", "wildcards", "one name", "length"],
)
def test_a_glob_that_would_be_slow_to_match_is_refused(glob, cause):
    with pytest.raises(ValueError, match=cause):
        globs.matcher(glob)
