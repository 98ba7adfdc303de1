"""The server may touch all of a throwaway home, so only the proxy stands in a call's way."""

import json
import os
import tempfile
import unittest
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.types import CallToolResult, TextContent


def text(result: CallToolResult) -> str:
    return "".join(part.text for part in result.content if isinstance(part, TextContent))


class Proxy(unittest.IsolatedAsyncioTestCase):
    def setUp(self) -> None:
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.project = self.home / "project"
        self.project.mkdir()

    @asynccontextmanager
    async def session(self, proxied: bool = True) -> AsyncIterator[ClientSession]:
        proxy = [f"{os.environ['SHUTGATE_BIN_DIR']}/shutgate", "mcp", "--"] if proxied else []
        command = [*proxy, os.environ["MCP_SERVER"], str(self.home)]
        environment = {"HOME": str(self.home), "PATH": os.environ["PATH"]}
        server = StdioServerParameters(command=command[0], args=command[1:], env=environment, cwd=self.project)
        async with stdio_client(server) as (reader, writer), ClientSession(reader, writer) as session:
            await session.initialize()
            yield session

    def outcomes(self) -> list[str]:
        logs = sorted(self.home.glob(".shutgate/audit/*.jsonl"))
        return [json.loads(line)["outcome"] for log in logs for line in log.read_text().splitlines()]

    async def test_the_client_sees_the_same_server(self) -> None:
        async with self.session(proxied=False) as direct:
            tools = await direct.list_tools()
        async with self.session() as proxied:
            self.assertEqual(await proxied.list_tools(), tools)
        self.assertEqual(self.outcomes(), [])

    async def test_harmless_calls_run_and_are_recorded(self) -> None:
        path, content = str(self.project / "notes.txt"), "é\r\n" * 500_000
        async with self.session() as session:
            written = await session.call_tool("write_file", {"path": path, "content": content})
            self.assertFalse(written.is_error, text(written))
            self.assertTrue(text(await session.call_tool("read_text_file", {"path": path})) == content)
        self.assertEqual(self.outcomes(), ["passed", "passed"])

    async def test_a_refusal_is_a_tool_error_and_the_session_goes_on(self) -> None:
        (self.project / ".env").write_text("API_TOKEN=not-a-real-token-0123456789\n")
        policy = self.home / ".shutgate/policy.toml"
        async with self.session() as session:
            blocked = await session.call_tool("write_file", {"path": str(policy), "content": ""})
            unanswered = await session.call_tool("read_text_file", {"path": str(self.project / ".env")})
            listed = await session.call_tool("list_directory", {"path": str(self.project)})
        self.assertEqual([blocked.is_error, unanswered.is_error, listed.is_error], [True, True, False])
        self.assertIn("shutgate: blocked [", text(blocked))
        self.assertIn("shutgate approve", text(unanswered))
        self.assertFalse(policy.exists())
        self.assertEqual(self.outcomes(), ["blocked", "timeout", "passed"])
