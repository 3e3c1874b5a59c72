"""Throws into a generator that delegates to another, as asyncio does to cancel a task."""
import os


def inner():
    try:
        yield
    except KeyError:
        os.getppid()
        yield


def outer():
    yield from inner()


def driver():
    generator = outer()
    next(generator)
    generator.throw(KeyError())


driver()
