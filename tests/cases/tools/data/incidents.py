"""Plants the incident that the first argument names, in a process of that name. All but `stuck` end by themselves."""
import ctypes
import os
import resource
import socket
import subprocess
import sys
import time

import tcp_traffic as tcp

libc = ctypes.CDLL(None)


def repeat(times, action):
    for _ in range(times):
        try:
            action()
        except OSError:
            pass


def crowd():
    os.execvp("spinner", ["spinner", "--cpu", "0", "--threads", "8", "--ms", "1000"])


def no_files():
    resource.setrlimit(resource.RLIMIT_NOFILE, (20, 20))
    repeat(50, lambda: os.open("/dev/null", os.O_RDONLY))


def disk_full():
    full = os.open("/dev/full", os.O_WRONLY)
    repeat(10, lambda: os.write(full, b"x"))


def busy_disk_full():
    """Makes three million calls, of which 30,000 fail."""
    full = os.open("/dev/full", os.O_WRONLY)
    for _ in range(30000):
        repeat(99, os.getppid)
        repeat(1, lambda: os.write(full, b"x"))


def fork_storm():
    repeat(200, lambda: subprocess.run(["true"], check=True))


def crasher():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if os.fork() == 0:
        ctypes.string_at(0)
    os.wait()


def refused():
    repeat(30, lambda: socket.create_connection(("127.0.0.1", 7002)))


def deaf_server():
    with tcp.listen("127.0.0.1", 7001, 4):
        clients = [tcp.connect("127.0.0.1", 7001, 0) for _ in range(5)]
        clients.clear()


def lossy():
    with tcp.listen("::1", 7000, 64) as listener:
        pairs = [(tcp.connect("::1", 7000, 0), listener.accept()[0]) for _ in range(20)]
        for client, server in pairs:
            tcp.deafen(server)
            client.sendall(b"x")
        tcp.until(lambda: tcp.counter("RetransSegs") >= 60)


def stuck():
    """Waits uninterruptibly, as the parent of a vfork, for a child that opens a FIFO that nobody writes."""
    os.mkfifo("fifo")
    os.posix_spawnp("true", ["true"], {}, file_actions=[(os.POSIX_SPAWN_OPEN, 0, "fifo", os.O_RDONLY, 0)])


def calm():
    with tcp.listen("127.0.0.1", 7000) as listener:
        for _ in range(5):
            with tcp.connect("127.0.0.1", 7000, 0), listener.accept()[0]:
                os.path.exists("/no/such/file")
                time.sleep(0.2)


libc.prctl(15, sys.argv[1].encode())  # PR_SET_NAME
globals()[sys.argv[1]]()
