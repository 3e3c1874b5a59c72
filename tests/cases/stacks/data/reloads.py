"""Compiles, runs and frees one function after another, so that each gets the memory of the last."""
import gc
import os


def run(file, name, blank_lines):
    scope = {"os": os}
    exec(compile(f"def f{name}():\n" + "\n" * blank_lines + "  os.getppid()", f"m{file}.py", "exec"), scope)
    scope.popitem()[1]()
    scope.clear()
    gc.collect()


for number in range(4):
    run(number, 0, 0)
for number in range(1, 4):
    run(3, number, 0)
for number in range(3, 6):
    run(3, 3, number)
