"""The app of proxy_apps.mjs, on Python's official `openai`."""

import json
import sys

from openai import OpenAI  # type: ignore[import]

PARAMETERS = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
TOOLS = [{"type": "function", "function": {"name": "weather", "parameters": PARAMETERS}}]

client = OpenAI()
messages = [{"role": "user", "content": sys.argv[1]}]
while True:
    with client.chat.completions.stream(model="m", messages=messages, tools=TOOLS) as stream:
        message = stream.get_final_completion().choices[0].message
    if not message.tool_calls:
        break
    messages.append(message.to_dict())
    for call in message.tool_calls:
        result = f"rain in {json.loads(call.function.arguments)['city']}"
        messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
print(message.content)
