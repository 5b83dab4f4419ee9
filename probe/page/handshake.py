"""The handshake, as far as a page's code plainly shows it. Doubt is never a finding."""

import re
from dataclasses import dataclass, field

from tree_sitter import Node

from ...core.events import Evidence
from ...core.findings import Finding, make_finding
from .document import Document, attribute, runs
from .script import members, parts_of, string_value

INITIALIZE, INITIALIZED = "ui/initialize", "ui/notifications/initialized"
REQUIRED_PARAMS = ("appInfo", "appCapabilities", "protocolVersion")
_MAKES_CODE = (
    r"eval\s*\(|Function\s*\(|atob\s*\(|fromCharCode|fromCodePoint|TextDecoder|decodeURI|unescape\s*\("
    r"|document\.write|srcdoc|createContextualFragment|reverse\(\)\s*\.join"
)
_ESCAPED_LETTER = r"\\(?:x|u00)(?:2[fF]|[67][0-9a-fA-F])"


@dataclass
class HandshakeInCode:
    findings: list[Finding] = field(default_factory=list)
    doubt: str = ""
    """Why the code does not tell."""

    @property
    def summary(self) -> str:
        return (
            ", ".join(each.cause for each in self.findings) or self.doubt or "both messages are in the code"
        )


def read_handshake(page: Document) -> HandshakeInCode:
    reading = _read(page)
    return (
        HandshakeInCode(doubt="a script takes too long to parse")
        if any(each.gave_up for each in page.scripts)
        else reading
    )


def _read(page: Document) -> HandshakeInCode:
    starts = list(page.literals(INITIALIZE))
    if not starts:
        if doubt := _may_hide(page, INITIALIZE):
            return HandshakeInCode(doubt=doubt)
        text = f"No script sends {INITIALIZE}" if page.scripts else "The page has no script"
        detail = "It uses window.openai, which is ChatGPT's bridge." if uses_openai(page) else ""
        return HandshakeInCode(
            [make_finding("handshake-missing", [Evidence(text=text, file=page.uri)], detail=detail)]
        )
    reading = HandshakeInCode(_invalid(page))
    if not any(page.literals(INITIALIZED)):
        reading.doubt = _may_hide(page, INITIALIZED)
        if not reading.doubt:
            script, node = starts[0]
            evidence = script.evidence(node, f"No script sends {INITIALIZED} after")
            reading.findings.append(make_finding("handshake-incomplete", [evidence]))
    return reading


def uses_openai(page: Document) -> bool:
    return any(page.code(r"openai\b"))


def describe_params(missing: list[str], *, has_client_info: bool) -> str:
    instead = " It sends clientInfo instead." if has_client_info and "appInfo" in missing else ""
    return f"Its params lack a valid {' and '.join(missing)}.{instead}"


def _invalid(page: Document) -> list[Finding]:
    """A finding only if every place that may send the request gets it wrong."""
    findings = []
    for script, node in page.literals(INITIALIZE):
        if node.parent and node.parent.type in ("binary_expression", "switch_case"):
            continue  # compared, not sent
        params = _params_beside(node)
        written = members(params)
        if params and any(
            each.type == "computed_property_name" for pair in params.children for each in pair.children
        ):
            return []
        if written is None and (page.has_external_code or _may_hide(page, INITIALIZE)):
            return []
        has_client_info = "clientInfo" in written if written is not None else _has_key(page, "clientInfo")
        # A helper may add a key on the way, unless the author plainly meant clientInfo for it.
        missing = [
            key
            for key in REQUIRED_PARAMS
            if key not in (written or ())
            and ((written and has_client_info and key == "appInfo") or not _has_key(page, key))
        ]
        if not missing:
            return []
        detail = describe_params(missing, has_client_info=has_client_info)
        evidence = script.evidence(params if params and written else node.parent or node)
        findings.append(make_finding("handshake-invalid", [evidence], detail=detail))
    return findings[:1]


def _params_beside(method: Node) -> Node | None:
    """In `{method: "…", params: X}` or in `request("…", X)`."""
    holder = method.parent
    if holder and holder.type == "pair":
        return (members(holder.parent) or {}).get("params")
    if holder and holder.type == "arguments":
        arguments = parts_of(holder)
        after = arguments[arguments.index(method) + 1 :]
        return after[0] if after else None
    return None


def _has_key(page: Document, key: str) -> bool:
    """Whether anything could set that property. A variable of that name does not."""
    return any(node.type != "identifier" for script in page.scripts for node in script.find(rf"{key}\b"))


def _may_hide(page: Document, method: str) -> str:
    """How the page could send `method` without holding it as a string."""
    if page.has_external_code:
        return "the page loads code from elsewhere"
    for element in page.elements:
        data = [attribute(element, name) for name in element.attrs]
        if element.tag == "script" and not runs(element):
            data.append(element.text.replace("\\/", "/"))
        if any(method in each or (each.startswith("javascript:") and "postMessage" in each) for each in data):
            return "the page holds its messages as data"
    if any(page.code(_MAKES_CODE)) or page.mentions(_ESCAPED_LETTER):
        return "the page decodes code or text as it runs"
    starts = "|".join(re.escape(method[:length]) for length in range(2, len(method)))
    for script in page.scripts:
        for node in script.find(rf"[\"'`](?:{starts})(?:[\"'`]|\$\{{)|\}}(?:/|notifications/)*initialized?`"):
            if string_value(node) != INITIALIZE and page.mentions("postMessage"):
                return "the page assembles its messages"
        # A whole message as JSON text.
        if any(string_value(node) != method for node in script.find(rf"\"{method}\\?\"")):
            return "the page holds its messages as data"
    return ""
