"""The manual is run, not only read."""

import json
import re
import shlex
import sys
from datetime import UTC, datetime, timedelta

import click
import pytest

from docs import generate
from renderjournal.cli.main import program
from renderjournal.demo.log_writer import LogWriter
from renderjournal.journal.folder import Journal

PAGES = [generate.DOCS.parent / "README.md", *sorted(generate.DOCS.rglob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (generate.DOCS / page).read_text("utf-8"), re.DOTALL)


def commands(page):
    return [
        line
        for block in blocks(page, "sh")
        for line in block.splitlines()
        if line.startswith("renderjournal")
    ]


def words_of(line):
    return [sys.executable if word == "python" else word for word in shlex.split(line, comments=True)[1:]]


def all_commands(group=program, path="renderjournal"):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        is_group = isinstance(command, click.Group)
        yield from all_commands(command, f"{path} {name}") if is_group else [(f"{path} {name}", command)]


def parse(words):
    """Raises on a command or an option that does not exist."""
    command = program
    while isinstance(command, click.Group) and words:
        command, words = command.get_command(None, words[0]), words[1:]
    return command.make_context("renderjournal", words)


@pytest.fixture
def claude(home, monkeypatch):
    """Where Claude's logs are found, holding one failed attempt of a minute ago."""
    monkeypatch.setenv("CLAUDE_USER_DATA_DIR", str(home))
    writer = LogWriter(home / "logs")
    writer.attempt(datetime.now(UTC) - timedelta(minutes=1), "Tides", "show_tides", "domain-rejected")
    return writer


def test_the_investigation_runs_as_written(cli, claude, tmp_path):
    outputs = []
    for line in commands("investigation.md"):
        outputs.append(cli(*words_of(line), status=1 if "# exits 1" in line else 0).stdout)
        if " test start " in line:
            claude.attempt(datetime.now(UTC), "Tides", "show_tides", "mounted")
    assert blocks("investigation.md", "text")[0] in outputs[0]
    assert [row["status"] for row in cli.json("list", "--kind", "hypothesis")] == [
        "partly-superseded",
        "confirmed",
    ]
    record = (tmp_path / "RECORD.md").read_text("utf-8")
    assert "**Cause:** The handshake is broken." in record
    assert "Claude Desktop: the widget rendered" in record


def test_the_examples_of_the_reference_pages_run(cli, claude):
    journal = Journal.find()
    journal.entries_path.mkdir(parents=True)
    (journal.entries_path / "example.yaml").write_text(blocks("reference/journal.md", "yaml")[0])
    (journal.path / "signatures.yaml").write_text(blocks("reference/logs.md", "yaml")[0])
    domain, table, listing, brief, check = (
        cli(*words_of(line)).stdout
        for line in commands("reference/commands.md") + commands("reference/logs.md")
    )
    assert domain.endswith(".claudemcpcontent.com\n")
    assert "domain-rejected" in table
    assert json.loads(listing)[0]["text"] in brief
    assert "0 faults" in check


@each_page
def test_commands_that_need_a_server_or_a_browser_at_least_parse_and_links_lead_somewhere(page):
    for line in commands(page):
        parse(words_of(line))
    for target, anchor in re.findall(r"\]\((?!http|#)([^)#]+)#?([^)]*)\)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", (page.parent / target).read_text("utf-8").lower())
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings], anchor


def test_every_command_is_documented_and_its_help_examples_parse():
    page = (generate.DOCS / "reference/commands.md").read_text("utf-8")
    for name, command in all_commands():
        assert f"| `{name}" in page
        for example in re.findall(r"(?m)(?:^\s*|\| )(renderjournal [^|\n]*)", command.help):
            parse(words_of(example))


@pytest.mark.parametrize("name", generate.PAGES)
def test_generated_pages_are_current(name):
    assert (generate.DOCS / name).read_text("utf-8") == generate.PAGES[name](), "run: python -m docs.generate"


def test_ci_calls_the_readmes_test_command(project):
    (line,) = (line for line in blocks(PAGES[0], "sh")[0].splitlines() if "pytest" in line)
    assert line.partition("#")[0].strip() in (project / ".ci/run").read_text()
