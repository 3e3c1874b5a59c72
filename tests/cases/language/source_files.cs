// A script as editors save it gives the same result, or a message that names the cause.
const GREETING = "hello";
begin {
	printf("%s %d\n", GREETING, 6 * 7);
}

// case: a byte order mark
// command: printf '\357\273\277#!/usr/bin/env corescope\n' | cat - "$SCRIPT" | corescope -
// expect: hello 42

// case: CRLF
// command: sed 's/$/\r/' "$SCRIPT" | corescope -
// expect: hello 42

// case: no final newline
// command: printf '%s // the end' "$(<"$SCRIPT")" | corescope -
// expect: hello 42

// case: UTF-16
// command: iconv -t UTF-16 "$SCRIPT" | corescope -
// expect-error: UTF-16

// case: UTF-16 without a mark
// command: iconv -t UTF-16LE "$SCRIPT" | corescope -
// expect-error: UTF-16

// case: curly quotes
// command: sed 's/"hello"/“hello”/' "$SCRIPT" | corescope -
// expect-error: curly

// case: a no-break space
// command: sed 's/begin {/begin\xc2\xa0{/' "$SCRIPT" | corescope -
// expect-error: no-break space

// case: a program in place of a script
// command: corescope /bin/true
// expect-stderr-count .: 1..4
// expect-status: 1

// case: a folder in place of a script
// command: corescope "$SCRATCH"
// expect-error: directory

// case: an extension in capitals
// command: echo 'probe begin { n = 42; println(n); exit() }' >"$SCRATCH/A.STP" && corescope "$SCRATCH/A.STP"
// expect: 42
