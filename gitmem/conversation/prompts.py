"""What kind of thing a user has typed. The word lists are English."""

import re

_STORE = re.compile(r"(?<![\w-])--store(?![\w=-])")
_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*`", re.DOTALL)
_CHAT = """
a again agreed ahead all alright and approved awesome bye carry continue cool correct did do does
done else excellent finish fine fix for go going good got great hello hey hi hmm i is it its just k
keep let lets lgtm looks lot makes me more morning much next nice no nope not now of ok okay on one
perfect please pls proceed redo resume retry right s sense ship so sorry sounds step stop sure thank
thanks that the then there this thx to try ty undo up very wait well what why with work worked works
y yeah yep yes you yup
"""
_CHAT_WORDS = frozenset(_CHAT.split())
# Each is aimed at the agent. A complaint about the code, as in "it fails again", is not enough.
_FRUSTRATION = re.compile(
    r"""
    \bi(?:'ve|\ have)?\ (?:already|just)\ (?:told|asked)\ you\b
    | \bi(?:'ve|\ have)?\ told\ you\ (?:not|to|already|before|twice|th\w+|so\ many|\d)
    | \bi(?:'ve|\ have)?\ already\ said\b
    | \bhow\ many\ (?:more\ )?times\ (?:do|must|have|did)\ i\ (?:have\ to\ |need\ to\ )?
        (?:tell|told|say|said|ask|repeat|explain)
    | (?<!can\ )(?<!could\ )(?<!would\ )(?<!if\ )\byou\ (?:keep|kept)\ (?!\w*thing\b|going)\w+ing\b
    | \bwhy\ (?:do|did|would)\ you\ (?:keep|always|ignore)\b
    | \byou(?:'ve|\ have|\ just)?\ (?:broke|broken|ignored|deleted|forgot|did\ it)\b
        [^.?!\n]{0,60}\bagain\b
    | \byou(?:'re\ not|\ are\ not|\ aren't|\ never|\ don't|\ didn't)\ listen
    | \b(?:are|did)\ you\ even\ (?:listen|read)
    | \bfor\ the\ (?:third|fourth|fifth|last|\w*teenth|hundredth|\d+(?:rd|th))\ time\ ?[,:!]
    | \b(?:this\ is|that's|that\ is|you're|you\ are|i'm|i\ am)\ (?:so\ |really\ |getting\ )*
        (?:frustrat\w+|ridiculous|infuriating|useless|fed\ up)\b
    | \bstop\ (?:doing\ that|ignoring\ (?:me|my|what))\b
    | \b(?:wtf|ffs|what\ the\ (?:hell|fuck)|damn\ ?it)\b
    """,
    re.IGNORECASE | re.VERBOSE,
)


def task_of(prompt: str) -> str:
    """What to recall for: nothing for chat such as "go on", or for a bare slash command."""
    task = _STORE.sub(" ", prompt).strip()
    words = re.findall(r"[^\W\d]+", task.lower())
    return "" if _CHAT_WORDS.issuperset(words) or re.fullmatch(r"/[\w:-]+", task) else task


def asks_to_store(prompt: str) -> bool:
    return bool(_STORE.search(_CODE.sub(" ", prompt)))


def is_frustrated(prompt: str) -> bool:
    prose = _CODE.sub(" ", prompt).replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    return bool(_FRUSTRATION.search(prose))
