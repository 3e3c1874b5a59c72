"""Calls getppid under known frames, some of which C code calls."""
import os
import sys
import threading
import time


class Till:
    def größe(self):
        os.getppid()
        return 0


def prices():
    yield Till().größe()


def key(item):

    return sum(prices())


def serve():
    sorted([1], key=key)


def descend(depth):
    return descend(depth - 1) if depth else serve()


def wait():
    print("blocked", flush=True)
    time.sleep(60)


if sys.argv[1] == "calls":
    worker = threading.Thread(target=serve)
    worker.start()
    worker.join()
    serve()
if sys.argv[1] == "deep":
    descend(int(sys.argv[2]))
if sys.argv[1] == "blocked":
    wait()
if sys.argv[1] == "made":
    for number in range(20):
        exec(f"def made_{number}(): os.getppid()\nmade_{number}()", {"os": os})
