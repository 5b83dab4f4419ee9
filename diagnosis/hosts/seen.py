"""The host that a beacon measured, as a profile: what was not measured comes from the one that we have."""

import re
from collections.abc import Iterator
from typing import Final

from msgspec.structs import replace

from ...core.sharing import shared_name, shared_origin
from ...parsers.replies import CSP_KEYS
from ...parsers.tap_format import HostReading
from .policy import is_source
from .profiles import Host, hosts

_SAME_ORIGIN: Final = "allow-same-origin"
_KEYWORDS: Final = ("'self'", "'none'", "'unsafe-inline'", "'unsafe-eval'", "'wasm-unsafe-eval'", *CSP_KEYS)
_OF_THE_DEVICE: Final = ("name", "version", "platform", "browser", "theme", "width")
"""These differ from one user to the next, and are no news about the host."""


def profile_for(name: str) -> Host | None:
    """Return the profile of the host that calls itself so."""
    return next((host for host in hosts().values() if name.lower().startswith(host.name.lower())), None)


def seen_host(reading: HostReading) -> Host:
    """Return the profile to imitate. A host that we do not know is otherwise as the specification says."""
    profile = profile_for(reading.name)
    base = profile if profile and profile.sandbox else hosts()["spec"]
    flags = [flag for flag in base.sandbox.split() if flag != _SAME_ORIGIN]
    host = replace(
        profile or replace(base, name=_word(reading.name) or "the host that the tap saw"),
        sandbox=" ".join(flags if reading.is_opaque else [*flags, _SAME_ORIGIN]),
        theme=reading.theme or base.theme,
        width=reading.width or base.width,
        first_height=reading.first_height or base.first_height,
    )
    known = ["origin", *(name for name in ("theme", "width", "first_height") if getattr(reading, name))]
    if reading.name:
        welcome = replace(
            base.welcome,
            name=_word(reading.name),
            version=_word(reading.version),
            platform=reading.platform or base.welcome.platform,
            capabilities=_names(reading.capabilities),
            display_modes=_names(reading.display_modes),
            max_height=reading.max_height or None,
            has_styles=reading.has_styles,
            tells_layout=reading.tells_layout,
            tells_tool=reading.tells_tool,
        )
        host = replace(host, welcome=welcome)
        known += ["name", "version", "capabilities", "display_modes", "style_variables"]
        known += ["platform"] if reading.platform else []
    if csp := dict(_policy(reading, base)):
        host = replace(host, csp=csp, is_csp_assumed=False)
        known += csp
    names = {name.replace("_", " ") for name in known}
    measured = {name: value for name, value in aspects(host).items() if name in names}
    return replace(host, measured=measured | ({"browser": reading.browser} if reading.browser else {}))


def aspects(host: Host) -> dict[str, str]:
    """Return in words each fact that a beacon can measure."""
    welcome = host.welcome
    return {
        "name": welcome.name,
        "version": welcome.version,
        "platform": welcome.platform,
        "theme": host.theme,
        "origin": "opaque" if host.is_opaque else "its own",
        "width": f"{host.width} px",
        "first height": f"{host.first_height} px",
        "capabilities": ", ".join(sorted(welcome.capabilities)) or "none",
        "display modes": ", ".join(sorted(welcome.display_modes)) or "none",
        "style variables": "sent" if welcome.has_styles else "none",
        **{directive: " ".join(sorted(sources.split())) for directive, sources in host.csp.items()},
    }


def differences(host: Host) -> Iterator[tuple[str, str, str]]:
    """Yield each aspect in which a measured host is not as our sources say, with their value and its own."""
    profile = profile_for(host.welcome.name) if host.measured else None
    if not (profile and profile.sandbox):
        return
    for name, expected in aspects(profile).items():
        is_our_choice = name == "first height" and "first_height" not in profile.sources
        if host.measured.get(name, expected) != expected and not (is_our_choice or name in _OF_THE_DEVICE):
            yield name, expected, host.measured[name]


def _policy(reading: HostReading, base: Host) -> Iterator[tuple[str, str]]:
    """Anyone can send a report, so only words of a policy pass."""
    for directive, text in reading.csp.items():
        if not re.fullmatch(r"[a-z]{3,9}-src(?:-elem|-attr)?|base-uri|form-action", directive):
            continue
        sources = [word for word in text.split() if word in _KEYWORDS or _is_origin(word)]
        # Whether it honours a key shows only if the view declares something under it.
        untried = (key for key in CSP_KEYS if key not in reading.declared)
        sources += (key for key in untried if key in base.csp.get(directive, ""))
        if len(sources) > 1 and "'none'" in sources:
            sources.remove("'none'")
        yield directive, " ".join(dict.fromkeys(sources)) or "'none'"


def _is_origin(word: str) -> bool:
    bare = word.removesuffix(":*")
    return is_source(word) and (word in ("*", "https:", "wss:") or shared_origin(bare) == bare)


def _word(text: str) -> str:
    return shared_name(text) or ""


def _names(words: list[str]) -> tuple[str, ...]:
    return tuple(word for word in words if re.fullmatch(r"[A-Za-z]{1,24}", word))
