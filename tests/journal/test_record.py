import os
import re
from html import unescape
from urllib.parse import unquote

import cmarkgfm
import pytest
from cmarkgfm.cmark import Options
from hypothesis import example, given, settings
from hypothesis import strategies as st

from renderjournal.demo.sample import make_sample
from renderjournal.workflows.record import markdown as md
from renderjournal.workflows.record.documents import brief, full_record
from renderjournal.workflows.record.notes import safe_markdown
from tests.lines import MOUNT, append, gate, web

HOSTILE = '``` | </details><script>alert(1)</script> ![x](http://x) "] --> X $a$ \x1b[2J'


PIECES = [
    *"*_`[]()<>|~#-+=!&\\:.^$\"' a1",
    *(
        "&amp;",
        "1.",
        "http://a",
        "https://a.example/",
        "www.a.example/",
        "me@a.example",
        "<img src=x>",
        "```",
    ),
]
STRUCTURE = {"p", "h3", "ul", "li", "table", "thead", "tbody", "tr", "th", "td"}


def on_github(markdown):
    """GitHub's own parser, with raw HTML let through so that any tag shows."""
    options = Options.CMARK_OPT_UNSAFE | Options.CMARK_OPT_FOOTNOTES
    return cmarkgfm.markdown_to_html_with_extensions(
        markdown, options, ["table", "autolink", "strikethrough"]
    )


def tags(html):
    return set(re.findall(r"<([!?\w]+)", html))


@settings(max_examples=600)
@given(st.lists(st.sampled_from(PIECES), min_size=1).map("".join))
@example("https://a.example/<img src=x onerror=alert(1)>")
def test_any_line_renders_as_itself(text):
    words = " ".join(text.split())
    for template in ("{}", "### {}", "- {}", "| a |\n| - |\n| {} |"):
        html = on_github(template.format(md.text(text)))
        assert tags(html) <= STRUCTURE | {"a"}
        assert html.count("<li") <= 1
        assert words in unescape(re.sub(r"</?a\b[^>]*>", "", html))


@pytest.mark.parametrize(
    "url", ["https://a.example/~me/x", "https://a.example/?list[]=1&b_=2", "http://a/*b*c"]
)
def test_a_url_links_to_exactly_itself(url):
    (target,) = re.findall(r'href="(.*?)"', on_github(md.text(f"See {url}.")))
    assert unquote(unescape(target)) == url


def test_notes_keep_their_lists_code_links_and_emphasis():
    notes = (
        "It is *not* the **domain**, see [this](https://a.example/x?a=1&b=2) and `ui.domain`.\n\n"
        "1. one\n   - inner\n2. two\n\n> quoted\n\n```js\nif (a < b) {}\n```\n\n"
        "| a | b |\n| - | - |\n| `x\\|y` | ~~z~~ |"
    )
    assert on_github(safe_markdown(notes)) == on_github(notes)


NOTE_PIECES = [
    *PIECES,
    *(
        "\n",
        "\n",
        "\n\n",
        "    ",
        "\t",
        "- ",
        "> ",
        "# ",
        "===",
        "~~~",
        "| - |",
        "![a](x)",
        "[a](javascript:x)",
    ),
    *(
        "[a]: javascript:x",
        "[a]",
        "<javascript:x>",
        "</details>",
        "<!--",
        "&lt;b&gt;",
        "&#10;",
        "[^a]: ",
        "](x)",
    ),
]


@settings(max_examples=600)
@given(st.lists(st.sampled_from(NOTE_PIECES), min_size=1, max_size=30).map("".join))
def test_no_notes_run_anything_or_reach_past_their_end(notes):
    html = on_github(safe_markdown(notes) + "\n\n### After")
    assert html.endswith("<h3>After</h3>\n")
    allowed = STRUCTURE - {"h3"} | {"a", "ol", "em", "strong", "del", "code", "pre", "blockquote", "hr", "br"}
    assert tags(html.removesuffix("<h3>After</h3>\n")) <= allowed
    assert 'href="javascript' not in html


def test_hostile_text_in_every_place_breaks_nothing(cli, logs):
    append(logs / "web.log", gate(0, f"{HOSTILE}:x"), web(1, f"{MOUNT} {HOSTILE}\n```\n# heading"))
    claim = cli.id("add", "hypothesis", f"{HOSTILE}\n# heading\n    code")
    test = cli.id(
        "test", "record", HOSTILE, "--logs", logs, "--saw", "blank", "--changed", HOSTILE, "--date", "today"
    )
    cli("link", test, "narrows", claim, "--because", HOSTILE)
    record = cli("record").stdout
    html = on_github(record)
    assert not re.search("<script|<img|\x1b", html)
    assert (html.count("<h1"), html.count("<details>"), html.count("</details>")) == (1, 1, 1)
    assert "<h2>Where this stands</h2>" in html
    for label in re.findall(r'\["(.*)"\]', record.partition("```mermaid")[2].partition("```")[0]):
        assert not re.search(r'["<>\[\]`|]', label)


def test_every_link_has_its_anchor_and_the_brief_is_brief(tmp_path):
    journal = make_sample(tmp_path).journal
    record = full_record(journal.read(), journal.config().title)
    anchors = set(re.findall(r'<a id="(.*?)"', record)) | {"where-this-stands"}
    assert set(re.findall(r"\]\(#(.*?)\)", record)) <= anchors
    assert len(brief(journal.read(), "T").splitlines()) < 60


def test_the_same_bytes_in_any_zone_and_locale(cli, tmp_path):
    make_sample(tmp_path)
    other = {**os.environ, "TZ": "Asia/Tokyo", "LC_ALL": "C", "PYTHONHASHSEED": "1"}
    assert cli("record").stdout == cli("record", env=other).stdout


def test_check_and_refusing_to_replace(cli, tmp_path):
    cli("add", "lesson", "One")
    out = tmp_path / "RECORD.md"
    cli("record", "-o", out, "--check", status=1)
    cli("record", "-o", out)
    out.write_bytes(out.read_bytes().replace(b"\n", b"\r\n"))
    cli("record", "-o", out, "--check")
    cli("add", "lesson", "Two")
    cli("record", "-o", out, "--check", status=1)
    cli("record", "-o", out)
    assert "Two" in out.read_text("utf-8")


@pytest.mark.parametrize("template", ["My notes", "My notes\n{}", "{}\nMy notes"])
def test_a_persons_file_is_never_replaced(cli, tmp_path, template):
    content = template.format(cli("record", "--brief").stdout)
    (tmp_path / "CLAUDE.md").write_text(content, "utf-8")
    assert "not generated" in cli("record", "--brief", "-o", "CLAUDE.md", status=2).stderr
    assert (tmp_path / "CLAUDE.md").read_text("utf-8") == content


def test_a_paragraph_added_inside_the_record_is_not_overwritten(cli, tmp_path):
    cli("add", "lesson", "One")
    out = tmp_path / "RECORD.md"
    cli("record", "-o", out)
    edited = out.read_text("utf-8").replace("### Lessons", "My own thought.\n\n### Lessons")
    out.write_text(edited, "utf-8")
    assert "--notes" in cli("record", "-o", out, status=2).stderr
    assert out.read_text("utf-8") == edited


def test_a_record_without_a_checksum_is_copied_before_it_is_replaced(cli, journal, tmp_path):
    out = tmp_path / "RECORD.md"
    old = re.sub(r" Checksum: \w+\.", "", cli("record").stdout).replace("## Where", "Mine.\n\n## Where")
    out.write_text(old, "utf-8")
    assert "A copy" in cli("record", "-o", out).stderr
    assert [path.read_text("utf-8") for path in journal.path.glob("withheld/*.md")] == [old]


@pytest.mark.parametrize("name", ["RECORD.md", "docs/why.md"])
def test_check_finds_the_file_that_was_written(cli, name):
    cli("add", "lesson", "One")
    cli("record", "--check", status=1)
    cli("record", "-o", name)
    cli("record", "--check")
    cli("add", "lesson", "Two")
    assert os.path.normpath(name) in cli("record", "--check", status=1).stderr


def test_notes_show_in_their_day_and_summaries_show_a_first_line(cli):
    cli("add", "hypothesis", "Headline\nsecond line", "--notes", "-", input="# Why\n\n- *because*")
    standing, _, days = cli("record").stdout.partition("## How it got there")
    assert ("Headline" in standing, "second line" in standing, "because" in standing) == (True, False, False)
    assert "**Why**\n\n- *because*" in days
    assert re.search(r"(?m)^## \d+ \w+ \d+: Hypothesis: Headline$", days)
