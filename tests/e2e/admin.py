"""The admin address over plain HTTP."""

import http.client
import json


def fetch(site, path, body=None, **headers):
    """Returns the status and the text. With a `body` it posts JSON."""
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    if body is not None:
        headers.setdefault("Content-Type", "application/json")
    connection = http.client.HTTPConnection("127.0.0.1", site.admin_port, timeout=60)
    try:
        method, sent = ("GET", None) if body is None else ("POST", json.dumps(body))
        connection.request(method, path, sent, headers)
        response = connection.getresponse()
        return response.status, response.read().decode()
    finally:
        connection.close()


def api(site, name, body=None):
    status, text = fetch(site, f"/api/{name}", body)
    assert status == 200, text
    return json.loads(text)


def metrics(site):
    """Values by name and labels, without the prefix."""
    lines = [line for line in fetch(site, "/metrics")[1].splitlines() if line[:1] != "#"]
    pairs = (line.removeprefix("cdrstore_").rsplit(" ", 1) for line in lines)
    return {name: float(value) for name, value in pairs}


def audit_trail(site):
    files = sorted((site.folder / "var/audit").glob("*.jsonl"))
    return [json.loads(line) for file in files for line in file.read_text().splitlines()]
