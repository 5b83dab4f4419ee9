"""Will Claude read its config, and can it start each server in it?"""

import json
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from ...core.events import Evidence
from ...core.findings import Finding
from ...core.sharing import shared_program
from ...parsers.claude.config import ConfigFile
from ...parsers.claude.programs import EntryFacts, MissingProgram, is_absolute
from .finding import make_finding, said

_SEARCHED = {
    "logs": "that Claude's log says it searches",
    "assumed": "that Claude is assumed to search, since it has logged none",
    "system": "of your PATH",
}


def config_file(config: ConfigFile, read_instead: ConfigFile | None) -> Iterator[Finding]:
    """Name a file that Claude passes over, or cannot read."""
    file = str(config.path)
    if read_instead:
        differs = config.servers != read_instead.servers or config.problem != read_instead.problem
        evidence = said("Claude does not read this copy", file)
        private = f"Claude reads {read_instead.path}, not {config.path}."
        yield make_finding("config-shadowed", evidence, "differs" if differs else "agrees", private=private)
    elif config.problem and not config.is_disabled:
        cause = "extension-unreadable" if config.is_extension else "config-unreadable"
        yield make_finding(cause, [Evidence.in_our_words(config.problem, file, config.line)])


def config_entry(entry: EntryFacts) -> Iterator[Finding]:
    """Name what would keep Claude from starting a server."""
    name, file = entry.name, entry.file
    if entry.skipped:
        yield make_finding(
            "config-entry-invalid", said(f"the entry is skipped: {entry.skipped}", file), server=name
        )
    for program in entry.missing:
        yield _missing_program(program, entry)
    if entry.protected_folders:
        evidence = said("the entry needs a file in a protected folder", file)
        variant, detail = (
            "answered" if entry.has_answered else "",
            f"It is in {' and '.join(entry.protected_folders)}.",
        )
        yield make_finding("config-folder-protected", evidence, variant, detail=detail, server=name)
    if places := ", ".join(map(str, entry.relative_arguments)):
        evidence = said(f'"args" has a relative path at place {places}', file)
        yield make_finding("config-path-relative", evidence, server=name)


def _missing_program(program: MissingProgram, entry: EntryFacts) -> Finding:
    command, in_shell = program.command, program.in_shell
    if program.is_interpreter:
        text, subject, variant = f"the command needs {command}, which was not found", command, "interpreter"
        private = f"Your shell has it in {PurePosixPath(in_shell).parent}." if in_shell else ""
    else:
        text, subject = f"the command {shared_program(command) or 'of this entry'} was not found", "It"
        if re.search(r"[/\\ ]", command):
            evidence, detail = said(text, entry.file), _why_no_program(command)
            return make_finding(
                "server-start-failed", evidence, "no-program", detail=detail, server=entry.name
            )
        variant = "" if in_shell else "not-installed"
        private = (
            f'Your shell has it, so write: "command": {json.dumps(in_shell, ensure_ascii=False)}'
            if in_shell
            else ""
        )
    return make_finding(
        "command-not-on-path",
        said(text, entry.file),
        variant,
        "" if program.path_from == "logs" else "path-unsure",
        detail=f"{subject} is in none of the folders {_SEARCHED[program.path_from]}.",
        private=private,
        server=entry.name,
        interpreter=command,
    )


def _why_no_program(command: str) -> str:
    if command.startswith(("~", "$", "%")):
        return "Claude does not expand ~ or variables in a command."
    if is_absolute(command):
        return "There is no program that can be run at that path."
    if " " in command:
        return 'The command holds a space. Give only the program, and put its arguments in "args".'
    return "The command is a relative path, and Claude does not start servers in your project's folder."
