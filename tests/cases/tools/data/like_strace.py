# Runs a command under strace and under strace.cs, and compares the calls of its first thread line by line.
#
#     like_strace.py COMMAND...
#
# What differs from one run to the next is blanked: addresses, ids, times and random bytes. So is what
# docs/tools/strace.md lists as left out. It prints the lines that still differ, and how many are the same.
import difflib, os, re, shlex, subprocess, sys, tempfile

BLANKED = [
    (r" <[0-9.]+>$", ""),
    (r"0x[0-9a-f]{6,}", "ADDRESS"),
    (r"(socket|pipe):\[\d+\]", r"\1"),
    (r"htons\(\d+\)", "PORT"),
    (r"u64=\d+|tv_n?sec=\d+", "NUMBER"),
    (r'^getrandom\("(\\x..)+"', "getrandom(RANDOM"),
    (r"^((get(p?pid|tid)|set_tid_address|clone3?|vfork|wait4)\(.*= )\d+$", r"\1PID"),
    (r"^wait4\(\d+", "wait4(PID"),
    (r" /\* \d+ vars \*/", " /* vars */"),
    # Left out:
    (r" /\* \d+ entries \*/", ""),
    (r"^(sysinfo\(|statfs\(.*?, )\{.*\}\)", r"\1ADDRESS)"),
    (r" => \{parent_tid=\[\d+\]\}", ""),
    (r"^pselect6.*", lambda call: re.sub(r"<socket>|, left \{.*?\}", "", call[0])),
]
# How often a program waits, or asks for memory, depends on timing and on where its memory lies.
UNSTEADY = re.compile(r"futex|poll|rt_sigaction\(SIGPIPE|brk|munmap|mmap\(NULL.*MAP_ANONYMOUS, -1|---|\+\+\+")


def calls(path, line_start):
    lines = [re.match(line_start + "(.*)", line) for line in open(path)]
    texts = [line[2] for line in lines if line and line[1] == next(filter(None, lines))[1]]
    joined = re.sub(r" <unfinished \.\.\.>\n(---.*\n)*<\.\.\. \w+ resumed>", "", "\n".join(texts)).split("\n")
    for text in joined[next(i for i, text in enumerate(joined) if text.startswith("execve")):]:
        for pattern, replacement in BLANKED:
            text = re.sub(pattern, replacement, text)
        if not UNSTEADY.match(text) or "ALL_CALLS" in os.environ:
            yield text


with tempfile.TemporaryDirectory() as folder:
    quiet = dict(stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    subprocess.run(["strace", "-f", "-T", "-y", "-a1", "-o", folder + "/theirs"] + sys.argv[1:], **quiet)
    subprocess.run(["corescope", "strace.cs", "--strict", "--follow-forks", "-o", folder + "/ours",
                    "-c", shlex.join(sys.argv[1:])], **quiet)
    theirs = list(calls(folder + "/theirs", r"(\d+) +"))
    ours = list(calls(folder + "/ours", r"\[pid +(\d+)\] "))

differences = [line for line in difflib.unified_diff(theirs, ours, n=0, lineterm="") if re.match(r"[-+]\w", line)]
print("\n".join(differences))
print("same:", len(theirs) - sum(line[0] == "-" for line in differences))
print("different:", len(differences))
