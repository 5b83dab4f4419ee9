"""An entry's id: its day, a few of its words, and a random suffix so that two branches merge cleanly."""

import datetime as dt
import re
import unicodedata

SUFFIX_LENGTH = 5
_SUFFIX_LETTERS = "23456789abcdefghjkmnpqrstuvwxyz"
_FILLER = frozenset({"a", "an", "the", "is", "are", "of", "to", "in", "it", "its", "and", "that"})


def make_id(day: dt.date, text: str, random_bytes: bytes) -> str:
    plain = unicodedata.normalize("NFKD", text[:200]).encode("ascii", "ignore").decode().lower()
    words = [word for word in re.findall(r"[a-z0-9]+", plain.replace("'", "")) if word not in _FILLER]
    slug = "-".join(words[:5])[:40].rstrip("-") or "entry"
    suffix = "".join(_SUFFIX_LETTERS[byte % len(_SUFFIX_LETTERS)] for byte in random_bytes)
    return f"{day.isoformat()}-{slug}-{suffix}"
