"""Drives a headless Chromium through its DevTools protocol, over a pair of pipes."""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

FLAGS = """--headless --remote-debugging-pipe --use-angle=swiftshader --enable-unsafe-swiftshader
    --disable-gpu-compositing --hide-scrollbars --no-first-run --disable-quic --disable-sync
    --disable-background-networking --disable-component-update --disable-dev-shm-usage""".split()


class Browser:
    """One tab. `console` has every warning, error and uncaught exception since the last load."""

    def __init__(self, commands: IO[bytes], replies: IO[bytes]) -> None:
        self.commands, self.replies = commands, replies
        self.unread = b""
        self.calls = 0
        self.console: list[str] = []
        self.has_loaded = False
        self.session: dict[str, str] = {}
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=target, flatten=True)
        for domain in ("Page", "Runtime", "Log"):
            self.call(f"{domain}.enable")

    def receive(self) -> Any:
        while b"\0" not in self.unread:
            more = self.replies.read(1 << 20)
            if not more:
                raise RuntimeError("Chromium has ended")
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        event, details = message.get("method"), message.get("params")
        if event == "Page.loadEventFired":
            self.has_loaded = True
        elif event == "Inspector.targetCrashed":
            raise RuntimeError("the tab has crashed")
        elif event == "Runtime.exceptionThrown":
            self.console.append(json.dumps(details["exceptionDetails"].get("exception")))
        elif event == "Log.entryAdded" and details["entry"]["level"] in ("warning", "error"):
            self.console.append(details["entry"]["text"])
        elif event == "Runtime.consoleAPICalled":
            if details["type"] in ("warning", "error", "assert"):
                self.console.append(" ".join(str(part.get("value")) for part in details["args"]))
        return message

    def call(self, method: str, **params: object) -> Any:
        self.calls += 1
        request = {"id": self.calls, "method": method, "params": params, **self.session}
        self.commands.write(json.dumps(request).encode() + b"\0")
        self.commands.flush()
        while (reply := self.receive()).get("id") != self.calls:
            pass
        if "error" in reply:
            raise RuntimeError(f"{method}: {reply['error']}")
        return reply["result"]

    def evaluate(self, code: str) -> Any:
        reply = self.call("Runtime.evaluate", expression=code, awaitPromise=True,
                          returnByValue=True)
        if "exceptionDetails" in reply:
            raise RuntimeError(reply["result"].get("description"))
        return reply["result"].get("value")

    def load(self, url: str, prologue: str) -> None:
        """`prologue` runs before the page's own scripts."""
        script = self.call("Page.addScriptToEvaluateOnNewDocument", source=prologue)
        self.has_loaded = False
        self.console.clear()
        self.call("Page.navigate", url=url)
        while not self.has_loaded:
            self.receive()
        self.call("Page.removeScriptToEvaluateOnNewDocument", **script)


@contextmanager
def open_browser() -> Iterator[Browser]:
    program = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    if not program:
        raise RuntimeError("chromium is not on the PATH; set CHROMIUM to name another")
    flags = FLAGS + ["--no-sandbox"] * (os.geteuid() == 0)  # it will not start as root otherwise
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        # It takes commands on descriptor 3, and replies on 4.
        command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh", program, *flags,
                   f"--user-data-dir={profile}"]
        with open(f"{profile}/log", "w+") as log, subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, bufsize=0
        ) as process:
            assert process.stdin and process.stdout
            try:
                yield Browser(process.stdin, process.stdout)
            except RuntimeError:
                log.seek(0)
                print(log.read())
                raise
            finally:
                process.terminate()
