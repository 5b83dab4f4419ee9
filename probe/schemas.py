"""What a tool's JSON Schemas say: default arguments, a skeleton to fill in, and values that do not fit."""

from itertools import islice
from typing import Any, NoReturn

import jsonschema_rs

from ..parsers.replies import Json, section

_MISFITS_KEPT = 4
_SKELETON_DEPTH = 4
_PLACEHOLDERS: dict[str, Any] = {"string": "...", "integer": 0, "number": 0, "boolean": False, "null": None}


def with_defaults(arguments: Json, schema: Json) -> Json:
    """Add the schema's default for each argument that is not given. Widgets often draw from their input."""
    properties = section(schema, "properties")
    defaults = {name: section(properties, name).get("default") for name in properties}
    return {name: value for name, value in defaults.items() if value is not None} | arguments


def missing_arguments(arguments: Json, schema: Json) -> Json:
    """Return a placeholder for each required argument that is not given."""
    required = _required_part(schema, schema, _SKELETON_DEPTH)
    return {name: value for name, value in required.items() if name not in arguments}


def misfits(value: Any, schema: Json) -> list[str]:
    """Say where `value` breaks `schema`, without quoting it. An unusable schema gives no answer."""
    try:
        validator = jsonschema_rs.validator_for(schema, retriever=_refuse_to_fetch, mask="the value")
        errors = list(islice(validator.iter_errors(value), _MISFITS_KEPT))
    except ValueError:
        return []
    return [f"/{'/'.join(map(str, error.instance_path))}: {error.message}" for error in errors]


def _refuse_to_fetch(uri: str) -> NoReturn:
    raise LookupError(uri)


def _required_part(schema: Json, root: Json, depth: int) -> Json:
    required = schema.get("required")
    names = [name for name in required if isinstance(name, str)] if isinstance(required, list) else []
    return {name: _placeholder(section(schema, "properties", name), root, depth - 1) for name in names}


def _placeholder(schema: Json, root: Json, depth: int) -> Any:
    if depth < 0:
        return "..."
    if isinstance(schema.get("$ref"), str):
        return _placeholder(section(root, *schema["$ref"].split("/")[1:]), root, depth - 1)
    for key in ("const", "default"):
        if schema.get(key) is not None:
            return schema[key]
    for key in ("examples", "enum"):
        if _first(schema.get(key)) is not None:
            return _first(schema[key])
    for key in ("anyOf", "oneOf", "allOf"):
        if section(_first(schema.get(key))):
            return _placeholder(_first(schema[key]), root, depth - 1)
    kind = _first(schema.get("type"))
    if kind == "object":
        return _required_part(schema, root, depth)
    if kind == "array":
        return [_placeholder(section(schema, "items"), root, depth - 1)]
    return _PLACEHOLDERS.get(str(kind), "...")


def _first(value: Any) -> Any:
    return next(iter(value), None) if isinstance(value, list) else value
