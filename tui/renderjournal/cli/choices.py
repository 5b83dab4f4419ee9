"""The words that options accept. The journal's own are repeated here, so that `--help` loads none of it."""

from typing import Literal

Table = Literal["events", "attempts", "findings"]
TypedKind = Literal["hypothesis", "observation", "decision", "lesson", "next-step"]
Relation = Literal["supersedes", "narrows", "refutes", "confirms", "corrects"]
Saw = Literal["rendered", "blank", "text-only", "error"]
