"""What a secret looks like by itself, with no name or context to give it away."""

import re
from itertools import pairwise

REMOVED = "[redacted]"

_TOKEN_SHAPES = r"""(?x)
    -----BEGIN\ [A-Z ]{0,30}PRIVATE\ KEY-----[\s\S]*?(?:-----END\ [A-Z ]{0,30}KEY-----|\Z)
    | (?<![A-Za-z0-9_-])(?:
        eyJ[\w-]{6,}\.[\w-]{2,}(?:\.[\w-]*)?                # JWT
      | (?:sk|pk|rk)[-_](?:ant-|proj-|live_|test_)[\w-]{8,} | sk-(?=[\w-]{0,40}[A-Z0-9]|\w{16})[\w-]{16,}
      | gh[pousr]_\w{16,} | github_pat_\w{16,} | glpat-[\w-]{16,}
      | xox[a-z]-[\w-]{8,} | xapp-[\w-]{8,}
      | (?:AKIA|ASIA)[A-Z0-9]{16} | AIza[\w-]{30,} | ya29\.[\w.-]{16,}
      | (?:npm|hf|whsec|ntn|lin_api|shpat|dop_v1)_[A-Za-z0-9]{20,} | pypi-[\w-]{32,}
      | SG\.[\w-]{16,}\.[\w-]{16,}
    )
    | (?<=[Bb]earer\ )(?=[\w.~+/-]{0,40}\d|[\w.~+/-]{20})[\w.~+/=-]{8,}
    | (?<=://)[^\s/:@]{0,200}:(?!\d{1,5}[/?\#])[^\s"']{1,200}(?=@[\w.-])   # a password in a URL, not a port
"""


def without_tokens(text: str) -> str:
    """Only the well-known shapes, so it is safe to apply to a person's own words."""
    return re.sub(_TOKEN_SHAPES, REMOVED, text)


def looks_random(word: str, shortest: int) -> bool:
    """Names are words and numbers. A key changes between letters, digits and cases all the time."""
    if len(word) < shortest:
        return False
    for part in re.split(r"[-_.]", word):
        classes = ["0" if each.isdigit() else "A" if each.isupper() else "a" for each in part]
        changes = sum(one != two and one + two != "Aa" for one, two in pairwise(classes))
        if len(part) >= 20 and classes.count("0") >= 5:
            return True
        if len(part) >= min(shortest, 12) and changes * (4 if "0" in classes else 3) >= len(part):
            return True
    return False
