"""The Chat Completions API, which several hosts speak."""

import json
import uuid

from model import Call, Json, Response, plain, stream


def completion(request: Json, step: Call | str) -> Response:
    """The answer to `request` in which the model takes `step`."""
    message: Json = {"role": "assistant"}
    if isinstance(step, str):
        message["content"] = step
    else:
        function = {"name": step.name, "arguments": json.dumps(step.arguments)}
        message["tool_calls"] = [{"index": 0, "id": uuid.uuid4().hex, "type": "function", "function": function}]
    choice = {"index": 0, "finish_reason": "stop" if isinstance(step, str) else "tool_calls"}
    usage = {"prompt_tokens": 10, "completion_tokens": 1, "total_tokens": 11}
    reply = {"id": "reply", "created": 0, "model": request["model"], "usage": usage}
    if request.get("stream"):
        chunk = {"object": "chat.completion.chunk", "choices": [choice | {"delta": message}]}
        return stream(reply | chunk, "[DONE]")
    return plain(reply | {"object": "chat.completion", "choices": [choice | {"message": message}]})
