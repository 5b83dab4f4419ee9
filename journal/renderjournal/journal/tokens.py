"""The shapes that are a secret wherever they stand, even in a person's own words."""

import re

REMOVED = "[redacted]"

_TOKEN_SHAPES = re.compile(
    r"""(?x)
    -----BEGIN\ [A-Z ]{0,30}PRIVATE\ KEY-----[\s\S]*?(?:-----END\ [A-Z ]{0,30}KEY-----|\Z)
    | (?<![A-Za-z0-9_-])(?:
        eyJ[\w-]{6,}\.[\w-]{2,}(?:\.[\w-]*)?                # JWT
      | (?:sk|pk|rk)[-_](?:ant-|proj-|live_|test_)[\w-]{8,} | sk-[\w-]{16,}
      | gh[pousr]_\w{16,} | github_pat_\w{16,} | glpat-[\w-]{16,}
      | xox[a-z]-[\w-]{8,} | xapp-[\w-]{8,}
      | (?:AKIA|ASIA)[A-Z0-9]{16} | AIza[\w-]{30,} | ya29\.[\w.-]{16,}
      | (?:npm|hf|whsec|ntn|lin_api|shpat|dop_v1)_[A-Za-z0-9]{20,} | pypi-[\w-]{32,}
      | SG\.[\w-]{16,}\.[\w-]{16,}
    )
    | (?<=[Bb]earer\ )(?=[a-z]*[A-Z0-9_.-][\w~+/=-]|[a-z]{20})[\w.~+/=-]{8,}
    | (?<=://)[^\s/:@]{0,200}:[^\s/]{1,200}(?=@)            # a password in a URL
    """
)


def without_tokens(text: str) -> str:
    return _TOKEN_SHAPES.sub(REMOVED, text)
