"""Make the call that a check asks for, and judge it."""

import json
import shlex
from dataclasses import dataclass
from functools import partial

from ..core.errors import RenderJournalError
from ..core.events import Evidence
from ..core.findings import Finding, failed_stages, make_finding
from ..core.text import counted
from ..diagnosis.metadata import Json, section
from .facts import result_facts
from .report import ReportBuilder
from .request import ToolCheck
from .results import characters, explain_missing_link, result_findings, result_text
from .schemas import misfits, missing_arguments, with_defaults
from .server.connection import Connection
from .server.failures import CALL, RequestFailedError
from .views import View


@dataclass
class ToolCall:
    """A call whose result would reach a widget."""

    check: ToolCheck
    definition: Json
    """The tool's entry in tools/list."""
    arguments: Json
    """As they were sent, with the schema's defaults."""
    result: Json


@dataclass
class ViewRun:
    """A view to run in the browser. Without a call, it runs to the end of the handshake."""

    view: View
    call: ToolCall | None = None


@dataclass
class ToolCaller:
    """Calls the tool of one check, and records how that went."""

    builder: ReportBuilder
    connection: Connection
    check: ToolCheck
    definition: Json
    view: View | None

    async def call(self) -> ToolCall | None:
        """Return the call, if its result would reach a widget."""
        schema = section(self.definition, "inputSchema")
        arguments = with_defaults(self.check.arguments, schema)
        missing = missing_arguments(arguments, schema)
        if missing:
            skeleton = shlex.quote(json.dumps(self.check.arguments | missing, ensure_ascii=False))
            problem = f"needs {counted(len(missing), 'more argument')}"
            self._blame_arguments(problem, f"Fill in and add:\n--args {skeleton}")
            return None
        try:
            result = await self.connection.call(self.check.tool, arguments)
        except RequestFailedError as failure:
            failure.finding.tool = self.check.tool
            if failure.fatal:
                raise
            self._record_failure(failure.finding, failure.said, arguments)
            return None
        return self._judge(result, arguments)

    def _judge(self, result: Json, arguments: Json) -> ToolCall | None:
        builder, tool = self.builder, self.check.tool
        builder.facts |= result_facts(result, tool if len(builder.request.checks) > 1 else "")
        builder.refiners.append(partial(explain_missing_link, result=result, tool=tool, host=builder.host))
        findings = list(result_findings(result, self.definition, builder.host, has_view=bool(self.view)))
        if result.get("isError"):
            self._record_failure(findings[0], result_text(result), arguments)
            return None
        findings += self.connection.take_rejections()
        if not failed_stages(findings) and not builder.request.render:  # a browser shows whether it matters
            findings += self._missing_structure(result)
        builder.check(
            self._name, f"{tool} returned {characters(result):,} characters", findings, passes="call"
        )
        return None if failed_stages(findings) else ToolCall(self.check, self.definition, arguments, result)

    def _missing_structure(self, result: Json) -> list[Finding]:
        """Many widgets draw from the text or the input, so only one that reads nothing else is at risk."""
        view = self.view
        if "structuredContent" in result or not view or view.oversized:
            return []
        scripts = [script for script in view.page.scripts if not script.is_bundle]
        if not any(any(script.code(r"structuredContent\b")) for script in scripts):
            return []
        has_fallback = any(any(script.code(r"\bcontent\b")) for script in scripts)
        if has_fallback:
            return []
        evidence = [Evidence.in_our_words("The view reads structuredContent, and the result has none", CALL)]
        return [make_finding("structured-content-missing", evidence, tool=self.check.tool)]

    def _record_failure(self, finding: Finding, said: str | None, arguments: Json) -> None:
        if said:
            is_one_of_many = len(self.builder.request.checks) > 1
            self.builder.tool_errors.append(f"{self.check.tool}: {said}" if is_one_of_many else said)
        if finding.cause == "call-failed":  # the catalogue's fix is to run the probe
            finding.fix = "Fix the error that the tool gave, or call it with other arguments."
        problems = misfits(arguments, section(self.definition, "inputSchema"))
        if problems and finding.cause == "call-failed":
            advice = "\n".join(["Correct --args:", *problems])
            self._blame_arguments("refused arguments that break its inputSchema", advice)
        else:
            self.builder.check(self._name, "", [finding], passes="call")

    def _blame_arguments(self, problem: str, advice: str) -> None:
        """Wrong arguments are not the server's fault. But a gate that tests nothing must not pass."""
        if self.builder.request.is_gate:
            raise RenderJournalError(f"The tool {self.check.tool} {problem}", advice)
        detail = f"{self.check.tool} {problem}"
        self.builder.check(self._name, detail, passes="call", settled=False, private=advice)

    @property
    def _name(self) -> str:
        request = self.builder.request
        return f"call {request.label_of(self.check)}" if len(request.checks) > 1 else "call"
