"""What a host tells a widget of itself, from that host's profile."""

from ...diagnosis.hosts.profiles import Host, style_variables
from ...parsers.replies import Json, section
from ..calls import ViewRun
from .rendering import FULLSCREEN_HEIGHT

_FEATURES = {
    "camera": "camera",
    "microphone": "microphone",
    "geolocation": "geolocation",
    "clipboardWrite": "clipboard-write",
}
_DETAILS: dict[str, Json] = {"message": {"text": {}}, "updateModelContext": {"text": {}, "image": {}}}


def granted_features(host: Host, run: ViewRun) -> dict[str, str]:
    """Return the permissions that the frame gets, each with the browser's name for it."""
    declared = section(run.view.facts.ui, "permissions") if host.grants_permissions else {}
    return {name: feature for name, feature in _FEATURES.items() if name in declared}


def welcome(host: Host, run: ViewRun) -> Json:
    """Return the answer to `ui/initialize`."""
    own = host.welcome
    context: Json = {"theme": host.theme, "platform": own.platform}
    if own.display_modes:
        context |= {"displayMode": "inline", "availableDisplayModes": own.display_modes}
    if own.tells_layout:
        is_phone = own.platform == "mobile"
        context |= {
            "locale": "en-US",
            "timeZone": "UTC",
            "containerDimensions": dimensions(host, "inline"),
            "deviceCapabilities": {"touch": is_phone, "hover": not is_phone},
            "safeAreaInsets": {"top": 0, "right": 0, "bottom": 0, "left": 0},
        }
    if own.has_styles:
        context["styles"] = {"variables": style_variables()}
    if run.call and own.tells_tool:
        context["toolInfo"] = {"id": 1, "tool": run.call.definition}
    sandbox = {
        "csp": run.view.policy.declared,
        "permissions": {name: {} for name in granted_features(host, run)},
    }
    details = _DETAILS | {"sandbox": {key: value for key, value in sandbox.items() if value}}
    return {
        "protocolVersion": "2026-01-26",
        "hostInfo": {"name": own.name, "version": own.version},
        "hostCapabilities": {name: details.get(name, {}) for name in own.capabilities},
        "hostContext": context,
    }


def dimensions(host: Host, mode: str) -> Json:
    """Return the room that the widget has in a display mode."""
    if mode == "fullscreen":
        return {"width": host.width, "height": FULLSCREEN_HEIGHT}
    return {"width": host.width} | ({"maxHeight": limit} if (limit := host.welcome.max_height) else {})


def opening_notifications(host: Host, arguments: Json) -> list[Json]:
    """Return what the host sends between the handshake and the tool's input."""
    params = {
        "host-context-changed": {"containerDimensions": dimensions(host, "inline")},
        # While the model writes the call, its last argument is still to come.
        "tool-input-partial": {"arguments": dict(list(arguments.items())[:-1])} if arguments else None,
    }
    return [
        {"method": f"ui/notifications/{name}", "params": params[name]}
        for name in host.notifications
        if params[name]
    ]
