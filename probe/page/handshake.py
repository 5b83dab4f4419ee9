"""The handshake, as far as a page's code plainly shows it. Doubt is never a finding."""

import re

from tree_sitter import Node

from ...core.events import Evidence
from ...diagnosis.page_code import HandshakeInCode
from ...diagnosis.trace import INITIALIZE, INITIALIZED, REQUIRED_PARAMS
from .document import Document
from .script import Script, members, parts_of, string_value

_MAKES_CODE = (
    r"eval\s*\(|Function\s*\(|atob\s*\(|fromCharCode|fromCodePoint|TextDecoder|decodeURI|unescape\s*\("
    r"|document\.write|srcdoc|createContextualFragment|reverse\(\)\s*\.join"
)
_COMPARISONS = ("binary_expression", "switch_case")
_ESCAPED_LETTER = r"\\(?:x|u00)(?:2[fF]|[67][0-9a-fA-F])"


def read_handshake(page: Document) -> HandshakeInCode:
    """Look for the faults of the handshake that a page's code plainly shows."""
    reading = _read(page)
    return HandshakeInCode(doubt="a script takes too long to parse") if page.is_partly_read else reading


def _read(page: Document) -> HandshakeInCode:
    starts = list(page.literals(INITIALIZE))
    if not starts:
        return _never_started(page)
    reading = _invalid(page) or HandshakeInCode()
    if not any(page.literals(INITIALIZED)):
        reading.doubt = _may_hide(page, INITIALIZED)
        if not reading.doubt:
            script, node = starts[0]
            text = f"No script sends {INITIALIZED} after {INITIALIZE}"
            reading.flaws["incomplete"] = Evidence.in_our_words(text, page.uri, script.evidence(node).line)
    return reading


def _never_started(page: Document) -> HandshakeInCode:
    doubt = _may_hide(page, INITIALIZE)
    if doubt:
        return HandshakeInCode(doubt=doubt)
    text = f"No script sends {INITIALIZE}" if page.scripts else "The page has no script"
    return HandshakeInCode(flaws={"missing": Evidence.in_our_words(text, page.uri)})


def _invalid(page: Document) -> HandshakeInCode | None:
    """A flaw only if every place that may send the request gets it wrong."""
    readings = [
        _invalid_request(page, script, node)
        for script, node in page.literals(INITIALIZE)
        if not node.parent or node.parent.type not in _COMPARISONS
    ]
    return readings[0] if readings and all(readings) else None


def _invalid_request(page: Document, script: Script, method: Node) -> HandshakeInCode | None:
    params = _params_beside(method)
    written = members(params)
    if params and _has_computed_key(params):
        return None
    if written is None and _may_hide(page, INITIALIZE):
        return None
    has_client_info = _has_key(page, "clientInfo") if written is None else "clientInfo" in written
    # A helper may add a key on the way, unless the author plainly meant clientInfo for it.
    plainly_missing = ["appInfo"] if written and has_client_info else []
    absent = [key for key in REQUIRED_PARAMS if key not in (written or ())]
    missing = [key for key in absent if key in plainly_missing or not _has_key(page, key)]
    if not missing:
        return None
    evidence = script.evidence(params if params and written else method.parent or method)
    evidence.shared = f"{INITIALIZE} with clientInfo" if has_client_info else INITIALIZE
    return HandshakeInCode(
        flaws={"invalid": evidence}, invalid_params=missing, has_client_info=has_client_info
    )


def _has_computed_key(params: Node) -> bool:
    return any(each.type == "computed_property_name" for pair in params.children for each in pair.children)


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
        data = list(element.attributes.values())
        if element.tag == "script" and not element.runs:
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
