"""Just enough of HBase's Thrift2 to play somebody else's application, and a network that fails."""

import contextlib
import socket
import struct
import threading

I32, STRING, STRUCT, LIST = 8, 11, 12, 15


def encode(value):
    """The type and bytes of a value. A dictionary by field number is a struct."""
    if isinstance(value, int):
        return I32, struct.pack(">i", value)
    if isinstance(value, bytes):
        return STRING, struct.pack(">i", len(value)) + value
    if isinstance(value, list):
        items = [encode(item) for item in value]
        return LIST, struct.pack(">bi", items[0][0], len(items)) + b"".join(x for _, x in items)
    fields = ((number, *encode(field)) for number, field in value.items())
    return STRUCT, b"".join(struct.pack(">bh", kind, n) + data for n, kind, data in fields) + b"\0"


def endpoint(address):
    host, port = address.split(":")
    return host, int(port)


def call(address, method, *arguments):
    """Returns the undecoded reply."""
    with socket.create_connection(endpoint(address), timeout=120) as connection:
        head = b"\x80\x01\0\x01" + encode(method.encode())[1] + bytes(4)
        connection.sendall(head + encode(dict(enumerate(arguments, 1)))[1])
        connection.shutdown(socket.SHUT_WR)
        reply = connection.makefile("rb").read()
    result = reply[len(head) :]
    assert reply[3] == 2 and result[1:3] != b"\0\x01", reply
    return result


def create_table(address, name, cells):
    """Makes a table in the default namespace, with a c1:d1 cell under each key."""
    call(address, "createTable", {1: {1: b"default", 2: name.encode()}, 2: [{1: b"c1"}]})
    puts = [{1: key, 2: [{1: b"c1", 2: b"d1", 3: value}]} for key, value in cells.items()]
    call(address, "putMultiple", name.encode(), puts)


def count_rows(address, table):
    """As any other reader of the table sees them."""
    reply = call(address, "getScannerResults", table.encode(), {7: b"KeyOnlyFilter()"}, 10**6)
    return struct.unpack(">i", reply[4:8])[0]


class Link:
    """Passes bytes to a real gateway and back, until it is told to fail."""

    def __init__(self, gateway):
        self.gateway = endpoint(gateway)
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self.listener.getsockname()[1]}"
        self.cut = False  # Closes every connection at its next request.
        self.silent = False  # Swallows requests.
        self.stall_at = None  # Goes silent at the first request with these bytes.
        self.lose_reply_to = None  # Requests with these bytes are carried out, but not answered,
        self.replies_to_lose = 0  # this many times.
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                client, _ = self.listener.accept()
                server = socket.create_connection(self.gateway)
                losing = threading.Event()
                for pump in (self._requests, self._replies):
                    arguments = (pump, client, server, losing)
                    threading.Thread(target=self._run, args=arguments, daemon=True).start()

    @staticmethod
    def _run(pump, client, server, losing):
        with contextlib.suppress(OSError):
            pump(client, server, losing)
        for end in (client, server):
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def _requests(self, client, server, losing):
        while (data := client.recv(1 << 20)) and not self.cut:
            if self.stall_at and self.stall_at in data:
                self.silent = True
            if self.replies_to_lose and self.lose_reply_to in data:
                self.replies_to_lose -= 1
                losing.set()
            if not self.silent:
                server.sendall(data)

    @staticmethod
    def _replies(client, server, losing):
        while (data := server.recv(1 << 20)) and not losing.is_set():
            client.sendall(data)
