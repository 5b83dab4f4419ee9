import os
import re
from html import unescape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from renderjournal.demo.sample import make_sample
from renderjournal.journal.record import markdown as md
from renderjournal.journal.record.documents import brief, full_record
from tests.lines import MOUNT, append, gate, web

HTML = MarkdownIt("commonmark").enable(["table", "strikethrough"])
HOSTILE = '``` | </details><script>alert(1)</script> ![x](http://x) "] --> X $a$ \x1b[2J'


@settings(max_examples=400)
@given(
    st.lists(st.sampled_from([*"*_`[]()<>|~#-+=!&\\:. a1", "&amp;", "1.", "http://a"]), min_size=1).map(
        "".join
    )
)
def test_any_line_renders_as_itself(text):
    words = " ".join(text.split())
    for template in ("{}", "### {}", "- {}", "| a |\n| - |\n| {} |"):
        html = HTML.render(template.format(md.text(text)))
        assert set(re.findall(r"<(\w+)", html)) <= {
            "p",
            "h3",
            "ul",
            "li",
            "table",
            "thead",
            "tbody",
            "tr",
            "th",
            "td",
        }
        assert html.count("<li") <= 1
        assert words in unescape(html)


def test_hostile_text_in_every_place_breaks_nothing(cli, logs):
    append(logs / "web.log", gate(0, f"{HOSTILE}:x"), web(1, f"{MOUNT} {HOSTILE}\n```\n# heading"))
    claim = cli.id("add", "hypothesis", f"{HOSTILE}\n# heading\n    code")
    test = cli.id(
        "test", "record", HOSTILE, "--logs", logs, "--saw", "blank", "--changed", HOSTILE, "--date", "today"
    )
    cli("link", test, "narrows", claim, "--because", HOSTILE)
    record = cli("record").stdout
    html = HTML.render(record)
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
