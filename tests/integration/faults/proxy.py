"""A loopback proxy in front of a broker, whose links a test can cut or silence."""

import contextlib
import select
import socket
import threading
from urllib.parse import urlsplit

ROLES = ("publisher", "consumer", "keeper")
BASIC_ACK = b"\0\x3c\0\x50"


class Link:
    def __init__(self, client, server):
        self.client = client
        self.server = server
        # One of ROLES, from the connection name in the login.
        self.role = None
        self.passes_requests = True
        self.passes_replies = True
        self.swallowed = b""
        self.swallowed_replies = b""
        # Requests from the first that holds these bytes are kept in `held` until `release`.
        self.hold_from = None
        self.held = b""
        self.ended = False
        self._holding = threading.Lock()

    def release(self):
        with self._holding:
            self.server.sendall(self.held)
            self.hold_from, self.held = None, b""

    def cut(self):
        for end in (self.client, self.server):
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def silence(self):
        self.passes_requests = self.passes_replies = False

    def serve(self):
        sources = [self.client, self.server]
        with self.client, self.server, contextlib.suppress(OSError):
            while self._pass_on(select.select(sources, [], [])[0][0], sources):
                pass
        self.ended = True

    def _pass_on(self, source, sources):
        data = b""
        with contextlib.suppress(ConnectionError):
            data = source.recv(1 << 16)
        if source is self.server:
            if not self.passes_replies:
                self.swallowed_replies += data
                # A silent link does not tell of a hang-up either.
                if not data:
                    sources.remove(source)
                return True
            self.client.sendall(data)
        elif self.passes_requests:
            self.role = self.role or next((r for r in ROLES if f"({r})".encode() in data), None)
            with self._holding:
                if self.held or (self.hold_from and self.hold_from in data):
                    self.held += data
                else:
                    self.server.sendall(data)
        else:
            self.swallowed += data
        return bool(data)


class Proxy:
    def __init__(self, url, accepting=True):
        target = urlsplit(url)
        self.accepting = accepting
        self.turned_away = 0
        self._port = target.port
        self._links = []
        # So that a link that is let in just before `accepting` turns false is among those that are then cut.
        self._joining = threading.Lock()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        self.url = url.replace(f"{target.hostname}:{target.port}", self.address)
        threading.Thread(target=self._accept, daemon=True).start()

    def links(self, role=None):
        with self._joining:
            return [link for link in self._links if not link.ended and role in (None, link.role)]

    def cut(self):
        for link in self.links():
            link.cut()

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self.cut()

    def _accept(self):
        with self._listener, contextlib.suppress(OSError):
            while True:
                client = self._listener.accept()[0]
                with self._joining:
                    self._join(client)

    def _join(self, client):
        server = socket.socket()
        if not self.accepting or server.connect_ex(("127.0.0.1", self._port)) != 0:
            self.turned_away += 1
            client.close()
            server.close()
            return
        for end in (client, server):
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        link = Link(client, server)
        self._links.append(link)
        threading.Thread(target=link.serve, daemon=True).start()
