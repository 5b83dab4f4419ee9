"""Remove the secrets of a URL, and keep its host and its plain path."""

import re

from renderjournal.journal.tokens import REMOVED, looks_random

_PART = r"""[^\s"'<>`\\"""
URL = rf"(?i)\b([a-z][a-z0-9+.-]{{0,20}}://)({_PART}/?#]*)({_PART}?#]*)((?:{_PART}]|\\u0026)*)"
_BEFORE_A_CODE = r"(?i)magic|verif|reset|invit|otp|secret"
_MAYBE_BEFORE_A_CODE = r"(?i)log-?in|sign-?in|confirm|activat|token|hooks?$|^(?:s|k|keys?|auth)$"


def mask_url(match: re.Match[str]) -> str:
    scheme, authority, path, rest = match.groups()
    if "@" in authority:
        authority = f"{REMOVED}@{authority.rpartition('@')[2]}"
    if scheme not in ("ui://", "file://"):
        segments = path.split("/")
        pairs = zip(["", *segments], segments, strict=False)
        path = "/".join(REMOVED if _is_token(segment, before) else segment for before, segment in pairs)
    return scheme + authority + path + re.sub(r"([?&#][\w.%\[\]-]{1,40}=|[?&#])[^&#]+", rf"\1{REMOVED}", rest)


def _is_token(segment: str, before: str) -> bool:
    if looks_random(segment, 10) or (len(segment) > 5 and re.search(_BEFORE_A_CODE, before)):
        return True
    if re.fullmatch(r"[a-z]{1,10}(?:-[a-z]{1,10}){0,3}|.{0,5}", segment):
        return False
    is_file = re.search(r"\.[a-z]\w{1,4}\b", segment)
    is_long = len(segment) >= 20 and (sum(map(str.isdigit, segment)) >= 3 or segment.isalnum())
    return bool(re.search(_MAYBE_BEFORE_A_CODE, before)) or (is_long and not is_file)
