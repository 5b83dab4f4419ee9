"""CSP declarations that a host ignores: under a misspelt key, in the wrong place, or on the tool."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from ..core.events import Evidence
from ..core.findings import Finding, make_finding
from ..core.sharing import shared_origin
from ..core.text import one_line
from ..diagnosis.metadata import TOOL_LIST, Json, letters_of, section
from .policy import CSP_KEYS
from .views import View

_PLACES = (("ui", "csp"), ("ui", "CSP"), ("ui",), ("csp",), ("ui/csp",), ("openai/widgetCSP",))
_MEANT = {
    **{letters_of(key): key for key in CSP_KEYS},
    **{letters_of(key).removesuffix("s"): key for key in CSP_KEYS},
    **dict.fromkeys(("scriptsrc", "stylesrc", "imgsrc", "fontsrc", "mediasrc"), "resourceDomains"),
    "connectsrc": "connectDomains",
    "framesrc": "frameDomains",
}


@dataclass
class _Ignored:
    """Origins that are declared where no host looks."""

    path: str
    meant: str
    origins: list[str]


def misspelling_findings(view: View) -> list[Finding]:
    """Note the view's ignored keys. If a load is blocked for it, `explain_blocked` makes that the finding."""
    ignored = list(_ignored_declarations(view))
    if not ignored:
        return []
    evidence = [
        Evidence(text=f"{each.path}: {one_line(', '.join(each.origins))}", shared=each.path, file=view.uri)
        for each in ignored
    ]
    return [explain_blocked(make_finding("csp-blocked", evidence, severity="note"), view)]


def explain_blocked(finding: Finding, view: View) -> Finding:
    """Say just which key is wrong, when an ignored declaration names the blocked origins."""
    if finding.cause != "csp-blocked" or not any(item.file == view.uri for item in finding.evidence):
        return finding
    ignored = list(_ignored_declarations(view))
    hosts = [re.sub(r"^\w+://|\*|/.*", "", origin) for each in ignored for origin in each.origins]
    if not all(any(host in item.text for host in hosts) for item in finding.evidence):
        return finding
    csp = {key: list(sources) for key, sources in view.policy.declared.items()}
    for each in ignored:
        csp.setdefault(each.meant, []).extend(each.origins)
    safe = {key: [shared_origin(source) or "ORIGIN" for source in sources] for key, sources in csp.items()}
    return replace(
        finding,
        title="The view's CSP is under a key that the host does not read",
        detail=" ".join(f"{each.path} must be _meta.ui.csp.{each.meant}." for each in ignored),
        fix=f'Declare it like this on the view:\n"_meta": {json.dumps({"ui": {"csp": safe}})}',
    )


def csp_on_tool_findings(tool: Json, view: View) -> list[Finding]:
    """Warn of what the tool declares and its view does not. A copy on the tool does no harm."""
    lost = []
    csp = section(tool, "_meta", "ui", "csp")
    if any(_undeclared(view, key, csp.get(key)) for key in CSP_KEYS):
        lost.append("csp")
    if section(tool, "_meta", "ui", "permissions").keys() - section(view.ui, "permissions").keys():
        lost.append("permissions")
    if not lost:
        return []
    text = f"{tool['name']} declares _meta.ui.{' and '.join(lost)} that its view does not"
    return [make_finding("csp-on-tool", [Evidence.in_our_words(text, TOOL_LIST)], tool=tool["name"])]


def _ignored_declarations(view: View) -> Iterator[_Ignored]:
    for place in _PLACES:
        for key, value in section(view.meta, *place).items():
            meant = _MEANT.get(letters_of(key))
            if not meant or not re.fullmatch(r"[A-Za-z_-]+", key) or (place, key) == (_PLACES[0], meant):
                continue
            origins = _undeclared(view, meant, value)
            if origins:
                yield _Ignored(".".join(("_meta", *place, key)), meant, origins)


def _undeclared(view: View, key: str, sources: object) -> list[str]:
    listed = [each for each in sources if isinstance(each, str)] if isinstance(sources, list) else []
    return [source for source in listed if not view.policy.declares(key, source)]
