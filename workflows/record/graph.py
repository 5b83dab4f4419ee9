"""The hypotheses and their links, as a Mermaid graph."""

from collections.abc import Iterator

from ...core.text import one_line
from ...journal.ledger import Ledger
from . import markdown as md

# GitHub refuses to draw a large graph, and nobody could read one.
_HYPOTHESES_DRAWN = 40
_LINKS_DRAWN = 120
_STYLES = {
    "confirmed": "stroke:#2da44e,stroke-width:3px",
    "partly-superseded": "stroke:#bf8700,stroke-width:2px",
    "superseded": "stroke:#8c959f,stroke-dasharray:4",
    "refuted": "stroke:#cf222e,stroke-dasharray:4",
}


def graph_blocks(ledger: Ledger) -> Iterator[str]:
    """The latest hypotheses, with the entries that they link to and that link to them."""
    hypotheses = [e for e in ledger.entries if e.kind == "hypothesis" and ledger.status(e) != "retracted"]
    drawn = {entry.id: entry for entry in hypotheses[-_HYPOTHESES_DRAWN:]}
    edges = [
        edge
        for edge in ledger.edges
        if (edge.target.id in drawn or edge.source.id in drawn)
        and not edge.source.conclusion
        and {edge.source.id, edge.target.id} <= ledger.labels.keys()
    ]
    if not edges:
        return
    if len(hypotheses) > len(drawn) or len(edges) > _LINKS_DRAWN:
        yield f"The latest {len(drawn)} of {len(hypotheses):,} hypotheses, with up to {_LINKS_DRAWN} links."
    cited = {edge.source.id: edge.source for edge in edges if edge.source.id not in drawn}
    edges += [
        each
        for entry in cited.values()
        for each in ledger.amendments(entry)
        if each.source.id in ledger.labels and each.source.id not in drawn
    ]
    edges = edges[-_LINKS_DRAWN:]
    drawn |= {entry.id: entry for edge in edges for entry in (edge.target, edge.source)}
    nodes = {each: ledger.labels[each].replace("-", "_") for each in drawn}  # a hyphen can start an arrow
    lines = ["flowchart RL"]
    for entry in drawn.values():
        label, status = ledger.labels[entry.id], ledger.status(entry)
        words = md.mermaid_label(one_line(entry.headline, 70))
        is_claim = entry.kind == "hypothesis"
        shape = f'["{label}, {status}: {words}"]' if is_claim else f'(["{label}: {words}"])'
        lines.append(f"  {nodes[entry.id]}{shape}")
        if status in _STYLES:
            lines.append(f"  style {nodes[entry.id]} {_STYLES[status]}")
    lines += [f"  {nodes[edge.source.id]} -->|{edge.relation}| {nodes[edge.target.id]}" for edge in edges]
    yield md.fenced("\n".join(lines), "mermaid")
