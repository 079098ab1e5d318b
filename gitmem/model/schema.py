"""The JSON Schemas, which are the one definition of every field, and how to put them in words."""

import json
from functools import cache
from pathlib import Path
from typing import Any

Schema = dict[str, Any]
# Where a value lies in a document, such as ("assertions", 0, "type").
Location = tuple[str | int, ...]


@cache
def load(name: str) -> Schema:
    """The schema called `name`, with its references written out."""
    package = Path(__file__).parent.parent
    # A wheel carries the schemas inside the package; a checkout keeps them beside it.
    folder = package / "schemas" if (package / "schemas").is_dir() else package.parent / "schemas"
    root = json.loads((folder / f"{name}.schema.json").read_bytes())

    def inline(node: Any) -> Any:
        if not isinstance(node, dict):
            return node
        shared = root["$defs"][node["$ref"].rpartition("/")[2]] if "$ref" in node else {}
        return {key: inline(value) for key, value in (shared | node).items() if key != "$ref"}

    resolved: Schema = inline(root)
    return resolved


def kind(schema: Schema) -> str:
    """enum, date, or the JSON type other than null."""
    if "enum" in schema:
        return "enum"
    declared = schema.get("format") or schema.get("type", "string")
    return str(declared[0] if isinstance(declared, list) else declared)


def choices(schema: Schema) -> list[str]:
    return [choice for choice in schema["enum"] if choice is not None]


def expectation(schema: Schema) -> str:
    """What completes the sentence "impact must be ..."."""
    match kind(schema), schema:
        case _, {"x-expected": text}:
            return str(text)
        case "enum", _:
            return "one of " + ", ".join(choices(schema))
        case "date", _:
            return "a date"
        case "boolean", _:
            return "true or false"
        case "number", {"minimum": low, "maximum": high}:
            return f"a number from {low} to {high}"
        case "integer", {"minimum": low}:
            return f"a whole number of at least {low}"
        case "array", {"maxItems": most}:
            return f"a list of at most {most} entries"
        case "array", _:
            return "a list"
        case "object", _:
            return "a map with the keys " + ", ".join(schema["properties"])
        case _, {"maxLength": most}:
            least = "1 to" if schema.get("minLength") else "at most"
            return f"text of {least} {most} characters"
        case _, {"minLength": _}:
            return "text that is not empty"
    return "text"


def name_of(location: Location) -> str:
    """("assertions", 0, "type") as "assertions[1].type", counting as people do."""
    steps = (f"[{step + 1}]" if isinstance(step, int) else f".{step}" for step in location)
    return "".join(steps).removeprefix(".")


def example(schema: Schema, location: Location) -> str:
    """A hint that shows a valid line for the top-level key under which `location` lies."""
    from gitmem.model.yaml_writer import flow

    field = schema["properties"].get(location[0], {}) if location else {}
    if "examples" not in field:
        return ""
    return f"for example, {location[0]}: {flow(field['examples'][0])}"
