"""The tools that the streams call, with their schemas."""

from collections.abc import Sequence

from .jsontext import Object


def record(properties: Object, optional: Sequence[str] = ()) -> Object:
    """Return the schema of a closed object."""
    return {
        "type": "object",
        "properties": properties,
        "required": [name for name in properties if name not in optional],
        "additionalProperties": False,
    }


STRING: Object = {"type": "string"}
BOOLEAN: Object = {"type": "boolean"}
PATH: Object = {"type": "string", "minLength": 1, "maxLength": 4096}
CATEGORIES = ["billing", "bug", "other"]
STATUSES = ["pending", "active", "done", "failed"]

ACTION = record({"owner": STRING, "action": STRING, "due": {"type": ["string", "null"]}})
EDIT = record({"old": STRING, "new": STRING, "all": BOOLEAN}, optional=["all"])
ROW = record(
    {
        "id": {"type": "integer", "minimum": 0},
        "name": {"type": "string", "minLength": 1, "maxLength": 64},
        "status": {"enum": STATUSES},
        "score": {"type": "number", "minimum": 0, "maximum": 100},
        "active": BOOLEAN,
        "parent": {"type": ["integer", "null"]},
        "tags": {"type": "array", "items": STRING, "maxItems": 8},
        "position": record({"x": {"type": "number"}, "y": {"type": "number"}}),
    },
    optional=["position"],
)

TOOLS: list[Object] = [
    {
        "name": "submit_result",
        "description": "Submit the final triage.",
        "parameters": record(
            {
                "category": {"enum": CATEGORIES},
                "priority": {"type": "integer", "minimum": 1, "maximum": 4},
                "summary": {"type": "string", "maxLength": 280},
            }
        ),
    },
    {
        "name": "bash",
        "description": "Run a shell command.",
        "parameters": record(
            {
                "command": {"type": "string", "minLength": 1},
                "timeout": {"type": "integer", "minimum": 1, "maximum": 3600},
            },
            optional=["timeout"],
        ),
    },
    {
        "name": "extract_notes",
        "description": "Record the budget and the action items of a meeting.",
        "parameters": record(
            {
                "budgetEur": {"type": ["number", "null"]},
                "approvedBy": {"type": ["string", "null"]},
                "actions": {"type": "array", "items": ACTION},
            }
        ),
    },
    {
        "name": "edit_file",
        "description": "Replace passages of a file.",
        "parameters": record(
            {"path": PATH, "edits": {"type": "array", "items": EDIT, "minItems": 1}}
        ),
    },
    {
        "name": "write_file",
        "description": "Create or overwrite a file.",
        "parameters": record({"path": PATH, "content": STRING}),
    },
    {
        "name": "upsert_rows",
        "description": "Insert or update rows of a table.",
        "parameters": record(
            {"table": STRING, "rows": {"type": "array", "items": ROW, "minItems": 1}}
        ),
    },
]
