"""JSON as JavaScript writes it."""

import json
from typing import Any

Object = dict[str, Any]

compact = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
