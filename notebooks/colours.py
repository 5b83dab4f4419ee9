"""One colour for each word, in views and plots. Unknown is grey, so that it never looks like a failure."""

# From Okabe and Ito's palette for colour-blind readers, the lighter ones darkened to be read as text.
GREEN, RED, BLUE, AMBER, PURPLE = "#009E73", "#D55E00", "#2B86C5", "#C28500", "#B8628F"
GREY, PALE, INK = "#80868E", "#DDE0E4", "#24292F"

COLOURS = {
    **dict.fromkeys(("passed", "rendered", "held", "confirmed", "confirms"), GREEN),
    **dict.fromkeys(("failed", "error", "blank", "text-only", "refuted", "refutes"), RED),
    **dict.fromkeys(("mounted", "note", "open"), BLUE),
    **dict.fromkeys(("warning", "waiting", "partly-superseded", "narrows"), AMBER),
    **dict.fromkeys(("unknown", "no-mount-seen", "not-tested", "retracted"), GREY),
    **dict.fromkeys(("superseded", "supersedes"), PURPLE),
    "corrects": GREY,
}
