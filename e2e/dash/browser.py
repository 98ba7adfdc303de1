"""A real `shutgate dash` on a terminal, a real hook that holds a call, and a real browser that answers it.

Commands are only put to the hook. Nothing runs them.
"""

import json
import os
import pty
import re
import select
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

from playwright.sync_api import Page, expect, sync_playwright

import history

expect.set_options(timeout=30_000)


class Dashboard(unittest.TestCase):
    def setUp(self) -> None:
        self.home = Path(os.environ["THROWAWAY"], "dev")
        self.home.mkdir()
        self.addCleanup(shutil.rmtree, self.home)
        self.project, self.bin = self.home / "api", self.home / ".shutgate/bin"
        self.env = {"HOME": str(self.home), "PATH": "/usr/bin:/bin"}
        history.write(self.home, 4000)
        self.bin.mkdir()
        for name in ("shutgate", "shutgate-hook"):
            shutil.copy(Path(os.environ["SHUTGATE_BIN_DIR"], name), self.bin)
        prepare = """git init -q api; cd api; mkdir src; echo old | tee src/main.rs > src/db.rs; git add -A
            git -c user.name=Dev -c user.email=dev@example.com commit -qm start; seq 41 > src/main.rs; seq 7 >> src/db.rs"""
        subprocess.run(["sh", "-ec", prepare], cwd=self.home, env=self.env, check=True)

        self.terminal = self.on_terminal("dash", "--port", "0")
        playwright = self.enterContext(sync_playwright())
        self.browser = playwright.chromium.launch(executable_path="/usr/bin/chromium", env={**self.env})
        self.link = self.next_link()
        self.problems: list[str] = []
        self.page = self.open(self.link)
        expect(self.page.locator("#connection")).to_have_text("Live")

    def on_terminal(self, *arguments: str) -> int:
        ours, theirs = pty.openpty()
        child = subprocess.Popen([str(self.bin / "shutgate"), *arguments], stdin=theirs, stdout=theirs, stderr=theirs,
                                 env=self.env, start_new_session=True)
        os.close(theirs)
        self.enterContext(child)
        self.addCleanup(child.kill)
        return ours

    def next_link(self) -> str:
        screen = ""
        while not (link := re.search(r"http://127\.0\.0\.1:\d+/#[0-9a-f]{32}", screen)):
            self.assertTrue(select.select([self.terminal], [], [], 30)[0], screen)
            screen += os.read(self.terminal, 4096).decode()
        return link[0]

    def open(self, link: str) -> Page:
        page = self.browser.new_page(viewport={"width": 1180, "height": 886}, locale="en-GB", reduced_motion="reduce")
        page.on("pageerror", lambda error: self.problems.append(str(error)))
        page.on("console", lambda message: self.problems.append(message.text))
        page.goto(link)
        return page

    def propose(self, command: str) -> "subprocess.Popen[bytes]":
        call = {"session_id": "api-1", "cwd": str(self.project), "permission_mode": "bypassPermissions",
                "hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}}
        with tempfile.TemporaryFile() as payload:
            payload.write(json.dumps(call).encode())
            payload.seek(0)
            hook = subprocess.Popen([self.bin / "shutgate-hook", "claude"], stdin=payload, stdout=subprocess.DEVNULL,
                                    stderr=subprocess.DEVNULL, env=self.env, cwd=self.project)
        self.enterContext(hook)
        self.addCleanup(hook.kill)
        return hook

    def cli(self, *arguments: str) -> str:
        return subprocess.check_output([str(self.bin / "shutgate"), *arguments], env=self.env, text=True)

    def last_record(self) -> Any:
        return json.loads(self.cli("log", "-n1", "--json"))

    def picture(self, name: str) -> None:
        if folder := os.environ.get("SCREENSHOTS"):
            self.page.screenshot(path=Path(folder, f"{name}.png"))

    def assert_accessible(self) -> None:
        self.page.evaluate(Path(os.environ["AXE"]).read_text())
        found = self.page.evaluate("axe.run({preload: false}).then(it => it.violations)")
        self.assertEqual([(it["id"], it["nodes"][0]["html"], it["nodes"][0]["failureSummary"]) for it in found], [])

    def test_a_held_call_is_approved_by_mouse_and_another_denied_by_keyboard(self) -> None:
        page, hook = self.page, self.propose("git reset --hard")
        card = page.locator("#held .request")
        expect(card).to_contain_text("src/main.rs")
        expect(page).to_have_title("(1) Waiting · Shutgate")
        allow = card.get_by_role("button", name="Allow once")
        expect(allow).to_be_enabled()
        self.assertIsNone(hook.poll())
        for scheme in ("dark", "light"):
            page.emulate_media(color_scheme=scheme)
            self.picture(scheme)
            self.assert_accessible()
        page.set_viewport_size({"width": 360, "height": 1300})
        self.picture("phone")
        self.assertEqual(page.evaluate("document.documentElement.scrollWidth"), 360)

        allow.click()
        self.assertEqual(hook.wait(30), 0)
        self.assertEqual((self.last_record()["outcome"], self.last_record()["details"]["channel"]), ("approved", "dashboard"))
        expect(page.locator(".row").first).to_contain_text("approved")

        hook = self.propose("git checkout .")
        expect(card).to_contain_text("git checkout .")
        expect(card.get_by_role("button", name="Deny")).to_be_enabled()
        for key in ("w", "Tab", "Tab", "Enter"):
            page.keyboard.press(key)
        self.assertEqual((hook.wait(30), self.last_record()["outcome"]), (2, "denied"))
        self.assertEqual(self.problems, [])
        self.assertIn("Intact", self.cli("audit", "verify"))

    def test_the_feed_is_live_searchable_and_shows_commands_as_text(self) -> None:
        page, rows = self.page, self.page.locator(".row")
        expect(rows).to_have_count(100)
        self.propose("echo '<img src=x onerror=alert(1)> \u202e'").wait(30)
        expect(rows.first).to_contain_text("<img src=x onerror=alert(1)> \\u{202e}")
        self.assertEqual(page.locator("#feed img").count(), 0)
        page.get_by_role("button", name="Show older").click()
        expect(rows).to_have_count(201)

        page.keyboard.press("/")
        page.keyboard.type("pkill")
        expect(rows.first).to_contain_text("pkill node")
        for key in ("Escape", "j", "Enter"):
            page.keyboard.press(key)
        expect(page.locator(".why")).to_contain_text("would signal every process")
        page.locator(".rule", has_text="work.delete").click()
        expect(rows.first).to_contain_text("rm data/dev.sqlite")
        page.get_by_label("Block", exact=True).check()
        expect(page.locator("#feed")).to_have_text("No record matches.")
        self.assertEqual(self.problems, [])

    def test_a_panic_window_is_loud(self) -> None:
        self.on_terminal("panic", "on", "--minutes", "5", "--reason", "<b>a bad policy</b>")
        banner = self.page.get_by_role("alert")
        expect(banner).to_contain_text("<b>a bad policy</b>")
        self.propose("git reset --hard").wait(30)
        expect(self.page.locator(".row").first).to_contain_text("panic bypass")
        self.page.locator(".row summary").first.click()
        expect(self.page.locator(".why")).to_contain_text("Without the panic window: AUTH")
        self.picture("panic")
        self.cli("panic", "off")
        expect(banner).to_be_hidden()

    def test_a_link_works_once_and_a_closed_page_holds_no_call(self) -> None:
        self.page.reload()
        expect(self.page.locator("#connection")).to_have_text("Live")
        self.page.close()
        second = self.open(self.link)
        expect(second.locator("#connection")).to_have_text("Locked")
        self.assertEqual((self.propose("git reset --hard").wait(60), self.last_record()["outcome"]), (2, "timeout"))

        os.write(self.terminal, b"\n")
        second.goto(self.next_link())
        second.locator("#earlier > summary").click()
        second.get_by_role("button", name="Allow once").click()
        expect(second.locator("#notice")).to_contain_text("Tell the agent to try again")
        self.assertEqual(self.propose("git reset --hard").wait(30), 0)


if __name__ == "__main__":
    unittest.main()
