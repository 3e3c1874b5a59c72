"""Takes a lease on a file, and gives it up one second after another process has tried to open the file."""
import fcntl
import os
import signal
import sys
import time

signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGIO])
fcntl.fcntl(os.open(sys.argv[1], os.O_RDONLY), fcntl.F_SETLEASE, fcntl.F_RDLCK)
print("ready", flush=True)
signal.sigwait([signal.SIGIO])
time.sleep(1)
