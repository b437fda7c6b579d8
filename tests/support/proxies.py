"""Real HTTP, HTTPS and SOCKS5 proxies on loopback. Whatever host is asked for, they dial 127.0.0.1."""

import base64
import select
import socket
import socketserver
import ssl
import struct
import threading
from contextlib import suppress
from urllib.parse import quote, urlsplit


class Proxy(socketserver.ThreadingTCPServer):
    """`targets` logs each (host, port) asked for. `cut_after` drops a tunnel after that many reply bytes."""

    daemon_threads = True

    def __init__(self, scheme="http", login=None, tls=None, cut_after=None):
        super().__init__(("127.0.0.1", 0), _Socks if scheme.startswith("socks") else _Http)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self.login, self.cut_after, self.targets = login, cut_after, []
        credentials = f"{quote(login[0], safe='')}:{quote(login[1], safe='')}@" if login else ""
        self.url = f"{scheme}://{credentials}127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        pass

    def dial(self, host, port):
        self.targets.append((host, port))
        return socket.create_connection(("127.0.0.1", port))

    def relay(self, client, origin):
        passed = 0
        with origin, suppress(OSError):
            while True:
                buffered = isinstance(client, ssl.SSLSocket) and client.pending()
                for source in [client] if buffered else select.select([client, origin], [], [])[0]:
                    if not (data := source.recv(4096)):
                        return
                    passed += len(data) if source is origin else 0
                    if self.cut_after is not None and passed > self.cut_after:
                        return
                    (origin if source is client else client).sendall(data)


class _Http(socketserver.BaseRequestHandler):
    def handle(self):
        head = b""
        while b"\r\n\r\n" not in head and (data := self.request.recv(65536)):
            head += data
        method, target, _ = head.split(b" ", 2)
        if self.server.login and base64.b64encode(":".join(self.server.login).encode()) not in head:
            self.request.sendall(b"HTTP/1.1 407 Login\r\nContent-Length: 0\r\nConnection: close\r\n\r\n")
            return
        address = urlsplit(("//" if method == b"CONNECT" else "") + target.decode())
        origin = self.server.dial(address.hostname, address.port)
        if method == b"CONNECT":
            self.request.sendall(b"HTTP/1.1 200 Connected\r\n\r\n")
        else:
            origin.sendall(head)
        self.server.relay(self.request, origin)


class _Socks(socketserver.BaseRequestHandler):
    def take(self, count):
        return self.request.recv(count, socket.MSG_WAITALL)

    def counted(self):
        return self.take(self.take(1)[0])

    def handle(self):
        self.take(1)
        self.counted()
        self.request.sendall(b"\x05\x02" if self.server.login else b"\x05\x00")
        if self.server.login:
            self.take(1)
            accepted = (self.counted().decode(), self.counted().decode()) == self.server.login
            self.request.sendall(b"\x01\x00" if accepted else b"\x01\x01")
            if not accepted:
                return
        kind = self.take(4)[3]
        if kind == 3:
            host = self.counted().decode()
        else:
            host = socket.inet_ntop(
                *((socket.AF_INET, self.take(4)) if kind == 1 else (socket.AF_INET6, self.take(16)))
            )
        origin = self.server.dial(host, struct.unpack("!H", self.take(2))[0])
        self.request.sendall(b"\x05\x00\x00\x01" + bytes(6))
        self.server.relay(self.request, origin)
