"""Passes addresses of each kind to connect(999, ...), which fails. Then it shuts down one socket of each family."""
import ctypes
import socket
import struct


def address(family, rest):
    return struct.pack("H", family) + rest


ipv6 = address(socket.AF_INET6, struct.pack(">HI16sI", 443, 0, socket.inet_pton(socket.AF_INET6, "::1"), 0))
libc = ctypes.CDLL(None)
for data in [
    address(socket.AF_INET, struct.pack(">H4s8x", 80, socket.inet_aton("127.0.0.9"))),
    ipv6,
    address(socket.AF_UNIX, b"/run/db.sock"),
    address(socket.AF_UNIX, b"/run/db.sock\0left over"),
    address(socket.AF_UNIX, b"\0name\0\x1b"),
    address(socket.AF_UNIX, b""),
    ipv6[:10],
    address(socket.AF_NETLINK, bytes(10)),
    address(200, bytes(10)),
]:
    libc.connect(999, data, len(data))
libc.connect(999, None, 16)
libc.connect(999, ipv6, -1)

for family, server, client in [
    (socket.AF_INET, ("127.0.0.1", 7000), ("127.0.0.2", 7001)),
    (socket.AF_INET6, ("::1", 7000), ("::1", 7001)),
    (socket.AF_UNIX, "\0server", None),
]:
    with socket.socket(family) as listener, socket.socket(family) as end:
        listener.bind(server)
        listener.listen()
        if client:
            end.bind(client)
        end.connect(server)
        end.shutdown(socket.SHUT_WR)
