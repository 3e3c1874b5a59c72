// The tutorial's exercises, through its checker and with no privileges.
// command: ((EUID)) || drop='setpriv --bounding-set=-all'
// command: exercise() { $drop docs/lessons/exercise "$@"; }
// command: numbers=$(exercise | cut -d: -f1)
// timeout: 120

// case: each answer is right, and prints what its page shows
// command: for number in $numbers; do
// command:   exercise "$number" --answer >"$SCRATCH/answer.cs"
// command:   shown=$(sed -n "/^### Exercise $number:/,/^##/p" docs/lessons/*.md | sed -n '/^```output/,/^```$/{/^```/!p}')
// command:   diff <(printf '%s\n\nRight.\n' "$shown") <(exercise "$number" "$SCRATCH/answer.cs") && echo right || echo "FAILED $number"
// command: done
// expect-count ^right$: 25..
// expect-absent: FAILED
// expect-stderr-nothing-else:

// case: each answer is wrong after a slip
// A row of slips.tsv has an exercise, a piece of its answer, and what a student might write there. The script still runs.
// command: diff <(echo "$numbers") <(cut -f1 "$SCRATCH/data/slips.tsv") || exit
// command: while IFS=$'\t' read -r number piece slip; do
// command:   answer=$(exercise "$number" --answer)
// command:   verdict=$(exercise "$number" -e "${answer/"$piece"/"$slip"}")
// command:   [[ $? == 1 && $verdict == *'Not yet: '*should* ]] && echo wrong || echo "FAILED $number"
// command: done <"$SCRATCH/data/slips.tsv"
// expect-count ^wrong$: 25..
// expect-absent: FAILED

// case: each has a task and a hint
// command: for number in $numbers; do
// command:   [[ $(exercise "$number") == ?*'Runs with --replay '* && -n $(exercise "$number" --hint) ]] && echo whole || echo "FAILED $number"
// command: done
// expect-count ^whole$: 25..
// expect-absent: FAILED

// case: another script with the same output is right, from any folder
// command: checker=$PWD/docs/lessons/exercise; cd "$SCRATCH"
// command: echo 't:sched:sched_switch { @switches[cpu]++; } end { print(@switches); clear(@switches); }' >mine.cs
// command: "$checker" 2.1 mine.cs; "$checker" 15.1 -e 'import "sql.cs"; sql:done /args.rows >= 2/ { print(args.text); }'
// expect-count ^Right\.$: 2

// case: a script that fails, prints nothing or prints too much
// command: answer=$(exercise 2.1 --answer)
// command: for script in "$answer end { exit(1); }" 'begin {' 'begin {}' "$answer end { @z = 1; }"; do
// command:   exercise 2.1 -e "$script"; echo "status $?"
// command: done
// expect: Not yet: your script fails.
// expect: Not yet: your script fails.
// expect: (Your script prints nothing.)
// expect: Not yet: the output should end after line 2.
// expect-count ^status 1$: 4
// expect-stderr-contains: never closed

// case: a wrong command line
// command: for words in 99.9 2 '2.1 -e' '2.1 --solve'; do exercise $words; echo "status $?"; done
// expect-count ^status 2$: 4
// expect-stderr-contains: there is no exercise 99.9
// expect-stderr-contains: usage: exercise

// case: the recordings hold only their own programs
// The command of -c has the name corescope until its exec.
// command: for file in recordings/course/*.rec; do
// command:   probes=$(corescope --replay "$file" -l | paste -sd,)
// command:   corescope -q --replay "$file" -e "$probes { @[comm] = count(); }" || echo FAILED
// command: done | sed '/^$/d; s/^@\[\(.*\)\]: .*/\1/' | sort -u | xargs
// expect: corescope curl flock gzip redis-server sh sleep sort sqlite3
