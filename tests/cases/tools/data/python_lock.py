# A server of 2,500 requests over a Unix socket. In one of 500, another thread keeps the interpreter lock.
import os
import socket
import threading
import time

may_start = threading.Semaphore(0)


def crunch() -> None:
    while may_start.acquire():
        sum(range(10_000_000))  # a single call of C, which never lets go of the lock


def handle(number: int) -> None:
    if number % 500 == 499:
        may_start.release()
        time.sleep(0.02)


# The machine's other work must not be a larger cause.
os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(1))
server, client = socket.socketpair()
if os.fork() == 0:
    for _ in range(2500):
        client.send(b"?")
        client.recv(1)
    os._exit(0)

threading.Thread(target=crunch, daemon=True).start()
os.sched_setparam(0, os.sched_param(2))
for number in range(2500):
    server.recv(1)
    handle(number)
    server.send(b"!")
