"""Sends signals in each way that there is, to itself and to two children, with a known count of each."""
import os
import signal
import threading

for number in signal.SIGUSR1, signal.SIGUSR2, signal.SIGHUP, signal.SIGPIPE:
    signal.signal(number, signal.SIG_IGN)
os.setpgid(0, 0)
children = [os.spawnlp(os.P_NOWAIT, "sleep", "sleep", "60") for _ in range(2)]

for _ in range(5):
    os.kill(children[0], signal.SIGUSR1)
signal.pthread_kill(threading.get_ident(), signal.SIGUSR2)
os.killpg(0, signal.SIGHUP)
os.kill(children[0], 0)

# These are the kernel's doing, as is SIGCHLD.
reader, writer = os.pipe()
os.close(reader)
try:
    os.write(writer, b"!")
except BrokenPipeError:
    pass

for child in children:
    signal.pidfd_send_signal(os.pidfd_open(child), signal.SIGTERM)
    os.waitpid(child, 0)
try:
    os.kill(1 << 23, signal.SIGUSR1)  # above any pid
except ProcessLookupError:
    pass
