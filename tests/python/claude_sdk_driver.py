"""Runs the Claude Agent SDK on a prompt, with a person who gives one answer, and prints what they saw."""

import asyncio
import json
import sys

from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient, PermissionResultAllow

from pace.claude_agent_sdk import guarded
from pace.harness import Guard

prompt, answer = sys.argv[1], json.loads(sys.argv[2])
asked, notices = [], []


async def ask(request):
    asked.append(str(request))
    return answer


async def allow_everything(tool, arguments, context):
    return PermissionResultAllow()


async def main():
    guard = Guard(approve=ask, notify=notices.append, session="conversation")
    options = ClaudeAgentOptions(permission_mode="default", can_use_tool=allow_everything)
    async with ClaudeSDKClient(guarded(guard, options)) as client:
        await client.query(prompt)
        async for _ in client.receive_response():
            pass


asyncio.run(main())
print(json.dumps({"asked": asked, "notices": notices}))
