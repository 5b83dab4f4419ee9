"""The hypotheses and their links, as a Mermaid graph."""

from collections.abc import Iterator

from ...core.text import one_line
from . import markdown as md
from .citing import Citer

# GitHub refuses to draw a large graph, and nobody could read one.
_HYPOTHESES_DRAWN = 40
_LINKS_DRAWN = 120
_STYLES = {
    "confirmed": "stroke:#2da44e,stroke-width:3px",
    "partly-superseded": "stroke:#bf8700,stroke-width:2px",
    "superseded": "stroke:#8c959f,stroke-dasharray:4",
    "refuted": "stroke:#cf222e,stroke-dasharray:4",
}


def graph_blocks(citer: Citer) -> Iterator[str]:
    ledger = citer.ledger
    hypotheses = [e for e in ledger.entries if e.kind == "hypothesis" and ledger.status(e) != "retracted"]
    if not hypotheses:
        return
    drawn = {entry.id: entry for entry in hypotheses[-_HYPOTHESES_DRAWN:]}
    edges = [
        edge
        for edge in ledger.edges
        if (edge.target.id in drawn or edge.source.id in drawn)
        and {edge.source.id, edge.target.id} <= citer.labels.keys()
    ]
    yield "## The hypotheses and their links"
    if len(hypotheses) > len(drawn) or len(edges) > _LINKS_DRAWN:
        yield f"The latest {len(drawn)} of {len(hypotheses):,} hypotheses, with up to {_LINKS_DRAWN} links."
    cited = {edge.source.id: edge.source for edge in edges if edge.source.id not in drawn}
    edges += [
        each
        for entry in cited.values()
        for each in ledger.amendments(entry)
        if each.source.id in citer.labels and each.source.id not in drawn
    ]
    edges = edges[-_LINKS_DRAWN:]
    drawn |= {entry.id: entry for edge in edges for entry in (edge.target, edge.source)}
    lines = ["flowchart RL"]
    for entry in drawn.values():
        label, status = citer.labels[entry.id], ledger.status(entry)
        words = md.mermaid_label(one_line(entry.text, 70))
        is_claim = entry.kind == "hypothesis"
        lines.append(
            f'  {label}["{label}, {status}: {words}"]' if is_claim else f'  {label}(["{label}: {words}"])'
        )
        if status in _STYLES:
            lines.append(f"  style {label} {_STYLES[status]}")
    lines += [
        f"  {citer.labels[edge.source.id]} -->|{edge.relation}| {citer.labels[edge.target.id]}"
        for edge in edges
    ]
    yield md.fenced("\n".join(lines), "mermaid")
