"""TCP traffic with known answers, for a network namespace of its own. The argument names a scene."""
import ctypes
import os
import socket
import struct
import subprocess
import sys
import time


def listen(host, port, backlog=8):
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    listener.bind((host, port))
    listener.listen(backlog)
    return listener


def connect(host, port, from_port, wait=True):
    client = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    client.bind((host, from_port))
    client.setblocking(wait)
    client.connect_ex((host, port))
    return client


def take(end, count):
    while count > 0:
        count -= len(end.recv(count))


def shell(command):
    return subprocess.run(command, shell=True, check=True, text=True, stdout=subprocess.PIPE).stdout


def counter(name):
    names, values = [line.split() for line in open("/proc/self/net/snmp") if line.startswith("Tcp:")]
    return int(values[names.index(name)])


def until(condition):
    while not condition():
        time.sleep(0.01)


def report(*names):
    print("snmp", *(counter(name) for name in names), flush=True)


def talk():
    """IPv4, IPv6, and IPv4 to an IPv6 listener; then a reset, a refusal, and a full accept queue."""
    for bound, host, port in [("127.0.0.1", "127.0.0.1", 7004), ("::1", "::1", 7006), ("::", "127.0.0.1", 7046)]:
        with listen(bound, port) as listener, connect(host, port, port + 1000) as client, listener.accept()[0] as server:
            client.sendall(bytes(3000))
            server.recv(10, socket.MSG_PEEK)
            take(server, 3000)
            with open(sys.argv[0], "rb") as file:
                os.sendfile(server.fileno(), file.fileno(), 0, 500)
            take(client, 300)
            os.splice(client.fileno(), os.pipe()[1], 200)
            print("ss", *shell(f"ss -tnH sport = :{port + 1000}").split()[3:], flush=True)
    with listen("127.0.0.1", 7001) as listener, connect("127.0.0.1", 7001, 8001) as client, listener.accept()[0] as server:
        client.sendall(bytes(7))
        client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        client.close()
        until(lambda: counter("EstabResets") == 2)
    connect("127.0.0.1", 7002, 8002).close()
    with listen("127.0.0.1", 7003, 0), connect("127.0.0.1", 7003, 8003):
        connect("127.0.0.1", 7003, 8005, wait=False).close()
    report("ActiveOpens", "PassiveOpens", "AttemptFails")


def deafen(end):
    """Gives the socket a filter that drops every packet."""
    program = ctypes.create_string_buffer(struct.pack("HBBI", 6, 0, 0, 0))
    end.setsockopt(socket.SOL_SOCKET, 26, struct.pack("HP", 1, ctypes.addressof(program)))  # SO_ATTACH_FILTER


def lose():
    """For each version of IP, a server drops all that comes until the client has sent it twice more."""
    for host, port in [("127.0.0.1", 7004), ("::1", 7006)]:
        with listen(host, port) as listener, connect(host, port, port + 1000) as client, listener.accept()[0] as server:
            deafen(server)
            before = counter("RetransSegs")
            client.sendall(bytes(100))
            until(lambda: counter("RetransSegs") >= before + 2)
            server.setsockopt(socket.SOL_SOCKET, 27, 0)  # SO_DETACH_FILTER
            take(server, 100)
            server.sendall(b"x")
            take(client, 1)
    with listen("::", 7046), socket.socket() as client:  # the answer to a SYN is lost
        deafen(client)
        before = counter("RetransSegs")
        client.setblocking(False)
        client.connect_ex(("127.0.0.1", 7046))
        until(lambda: counter("RetransSegs") >= before + 2)
    report("RetransSegs")


def hang():
    """Connects to a server whose queue is full."""
    with listen("127.0.0.1", 7003, 0), connect("127.0.0.1", 7003, 8003), connect("127.0.0.1", 7003, 8005, wait=False):
        print("ready", flush=True)
        time.sleep(60)


def old():
    """Two processes have a connection from before the run, and use it once the file `go` exists."""
    listener = listen("127.0.0.1", 7004)
    if os.fork() == 0:
        listener.close()
        client = connect("127.0.0.1", 7004, 8004)
        client.sendall(bytes(1000))
        until(lambda: os.path.exists("go"))
        client.sendall(bytes(24))
        client.recv(1)
        client.close()
        connect("127.0.0.1", 7004, 8005).recv(1)
        os._exit(0)
    with listener.accept()[0] as server:
        print("ready", flush=True)
        take(server, 1024)
    listener.accept()[0].close()
    os.wait()


if __name__ == "__main__":
    shell("ip link set lo up")
    globals()[sys.argv[1]]()
