"""The journal's fixed words. Apart from the entry format, so that `--help` can list them at no cost."""

from typing import Final, Literal, get_args

Kind = Literal["hypothesis", "observation", "test", "decision", "lesson", "next-step", "link", "retraction"]
Relation = Literal["supersedes", "narrows", "refutes", "confirms", "corrects"]
Saw = Literal["rendered", "blank", "text-only", "error"]
Outcome = Literal["held", "failed", "not-tested"]

TYPED_KINDS: Final[tuple[Kind, ...]] = ("hypothesis", "observation", "decision", "lesson", "next-step")
RELATIONS: Final[tuple[Relation, ...]] = get_args(Relation)
SIGHTS: Final[tuple[Saw, ...]] = get_args(Saw)
