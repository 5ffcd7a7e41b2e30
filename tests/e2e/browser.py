"""Real Chromium, through the few WebDriver calls that the tests need."""

import json
import os
import shutil
import socket
import subprocess
import urllib.request

from harness import free_port, wait_until

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
--disable-component-update --disable-sync --disable-dev-shm-usage --window-size=1440,960""".split()


class Browser:
    def __init__(self, folder):
        self.downloads = folder / "downloads"
        port = free_port()
        self.url = f"http://127.0.0.1:{port}/session"
        self.driver = subprocess.Popen(["chromedriver", f"--port={port}", "--silent"])
        flags = [*FLAGS, f"--user-data-dir={folder / 'profile'}"]
        options = {
            "binary": shutil.which("chromium"),
            "args": flags + ["--no-sandbox"] * (os.geteuid() == 0),
            "prefs": {"download.default_directory": str(self.downloads)},
        }
        wanted = {"goog:chromeOptions": options, "goog:loggingPrefs": {"browser": "ALL"}}
        try:
            wait_until(lambda: self._listens(port))
            session = self.call("", {"capabilities": {"alwaysMatch": wanted}})
        except BaseException:
            self.driver.kill()
            raise
        self.url += "/" + session["sessionId"]

    @staticmethod
    def _listens(port):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    def close(self):
        try:
            self.call("", method="DELETE")
        finally:
            self.driver.terminate()
            self.driver.wait()

    def call(self, path, body=None, method=None):
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self.url + path, data, method=method)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            return json.load(reply)["value"]

    def open(self, url):
        self.call("/url", {"url": url})

    def script(self, source, *arguments):
        return self.call("/execute/sync", {"script": source, "args": arguments})

    def texts(self, selector):
        source = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)"
        return self.script(source, selector)

    def _element(self, selector):
        (key,) = self.call("/element", {"using": "css selector", "value": selector}).values()
        return f"/element/{key}"

    def click(self, selector):
        element = self._element(selector)
        wait_until(lambda: self.call(element + "/displayed"))
        self.call(element + "/click", {})

    def type(self, selector, text):
        element = self._element(selector)
        wait_until(lambda: self.call(element + "/displayed"))
        self.call(element + "/clear", {})
        self.call(element + "/value", {"text": text})

    def errors(self):
        entries = self.call("/se/log", {"type": "browser"})
        return [entry["message"] for entry in entries if entry["level"] == "SEVERE"]
