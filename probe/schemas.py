"""What a tool's JSON Schemas say: default arguments, a skeleton to fill in, and values that do not fit."""

from itertools import islice
from typing import Any, NoReturn
from urllib.parse import unquote

import jsonschema_rs

from ..parsers.replies import Json, objects, section

_MISFITS_KEPT = 4
_SKELETON_DEPTH = 4
_REFERENCES_FOLLOWED, _PARTS_MERGED = 5, 4
_PLACEHOLDERS: dict[str, Any] = {"string": "...", "integer": 0, "number": 0, "boolean": False, "null": None}


def with_defaults(arguments: Json, schema: Json) -> Json:
    """Add the schema's default for each argument that is not given. Widgets often draw from their input."""
    properties = section(_resolved(schema, schema), "properties")
    defaults = {name: _resolved(section(properties, name), schema).get("default") for name in properties}
    return {name: value for name, value in defaults.items() if value is not None} | arguments


def missing_arguments(arguments: Json, schema: Json) -> Json:
    """Return a placeholder for each required argument that is not given."""
    required = _required_part(_resolved(schema, schema), schema, _SKELETON_DEPTH)
    return {name: value for name, value in required.items() if name not in arguments}


def implied_arguments(schema: Json) -> Json | None:
    """Return a value for each required argument, if the schema itself offers one for all of them."""
    properties = section(_resolved(schema, schema), "properties")
    required = missing_arguments({}, schema)
    values = {name: _offered(_resolved(section(properties, name), schema)) for name in required}
    return None if None in values.values() else values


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
    names = _required_names(schema)
    return {name: _placeholder(section(schema, "properties", name), root, depth - 1) for name in names}


def _resolved(schema: Json, root: Json, steps: int = _REFERENCES_FOLLOWED) -> Json:
    """A schema together with what its `$ref` and `allOf` name, and its first alternative that is not null."""
    parts = objects(schema.get("allOf"))
    if isinstance(reference := schema.get("$ref"), str):
        keys = (unquote(key).replace("~1", "/").replace("~0", "~") for key in reference.split("/")[1:])
        parts.append(section(root, *keys))
    alternatives = objects(schema.get("anyOf") or schema.get("oneOf"))
    parts += [each for each in alternatives if each.get("type") != "null"][:1]
    merged: Json = {}
    for part in (*(_resolved(each, root, steps - 1) for each in parts[:_PARTS_MERGED] if steps), schema):
        merged |= part | {
            "properties": section(merged, "properties") | section(part, "properties"),
            "required": [*_required_names(merged), *_required_names(part)],
        }
    return merged


def _required_names(schema: Json) -> list[str]:
    required = schema.get("required")
    return [name for name in required if isinstance(name, str)] if isinstance(required, list) else []


def _offered(schema: Json) -> Any:
    values = (
        schema.get("const"),
        schema.get("default"),
        _first(schema.get("examples")),
        _first(schema.get("enum")),
    )
    return next((value for value in values if value is not None), None)


def _placeholder(schema: Json, root: Json, depth: int) -> Any:
    if depth < 0:
        return "..."
    schema = _resolved(schema, root)
    if (offered := _offered(schema)) is not None:
        return offered
    kind = _first(schema.get("type"))
    if kind == "object" or schema["properties"]:
        return _required_part(schema, root, depth)
    if kind == "array":
        return [_placeholder(section(schema, "items"), root, depth - 1)]
    return _PLACEHOLDERS.get(str(kind), "...")


def _first(value: Any) -> Any:
    return next(iter(value), None) if isinstance(value, list) else value
