"""The protocol over a plain socket, sharing no code with the product."""

import socket
from dataclasses import dataclass, field


def frame(code, body=b"", column="DC"):
    return f"{column}{code}".encode() + body.ljust(244) + b"%05d0" % len(body)


def query_frame(
    number,
    start="",
    end="",
    kind="",
    order="A",
    limit=0,
    operator="",
    channel="",
    cursor="",
    code="QURY",
    column="DC",
):
    fields = [number, start, end, kind, order, f"{limit:09}", operator, channel, cursor]
    widths = [32, 14, 14, 16, 1, 9, 24, 10, 64]
    body = b"".join(text.encode().ljust(n) for text, n in zip(fields, widths, strict=True))
    return frame(code, body, column)


@dataclass
class Reply:
    lines: list = field(default_factory=list)
    cursor: str = ""
    error: str = ""
    message: str = ""


class Connection:
    def __init__(self, port, tls=None):
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=60)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_hostname="localhost")
        self.reader = self.socket.makefile("rb")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.reader.close()
        self.socket.close()

    def read(self, size):
        data = self.reader.read(size)
        if len(data) < size:
            raise ConnectionError("the server closed the connection")
        return data

    def reply(self):
        bodies = []
        while (head := self.read(256))[2:6] == b"ROWS":
            whole = head + self.read(3840)
            assert whole[-1:] == b"1"
            bodies.append(whole[6 : 6 + int(whole[-6:-1])])
        assert head[-1:] == b"0"
        body = head[6 : 6 + int(head[-6:-1])].decode()
        lines = [line.decode() for line in b"".join(bodies).split(b"\n")[:-1]]
        if head[2:6] == b"FAIL":
            return Reply(lines, error=body[:4], message=body[4:])
        assert head[2:6] == b"DONE" and len(body) == 76 and int(body[:12]) == len(lines)
        return Reply(lines, cursor=body[12:].rstrip())

    def ask(self, request):
        self.socket.sendall(request)
        return self.reply()

    def query(self, number, **fields):
        return self.ask(query_frame(number, **fields))

    def ping(self):
        return self.ask(frame("PING"))

    def authenticate(self, name, secret):
        return self.ask(frame("AUTH", name.encode().ljust(32) + secret.encode().ljust(64)))

    def pages(self, number, limit, **fields):
        """All lines, read `limit` at a time."""
        lines, cursor = [], ""
        while True:
            page = self.query(number, limit=limit, cursor=cursor, **fields)
            assert not page.error, page.message
            lines += page.lines
            if not (cursor := page.cursor):
                return lines
