// Known answers for scripts/execsnoop.cs.
// needs: root

// case: children_with_their_arguments
// beside: while :; do sleep 0.01; done
// command: scripts/execsnoop.cs -c 'forker --children 3 -- true one "" three'
// expect-count \d+ +\d+ true one  three$: 3
// expect-count \d forker --children: 1
// expect-absent: sleep

// case: the_parent_is_named
// command: scripts/execsnoop.cs -c "sh -c 'echo shell \$\$; /bin/true; :'" |
// command:   awk '$1 == "shell" { shell = $2 } $4 == "/bin/true" { parent = $3 } END { print shell && shell == parent }'
// expect: 1

// case: too_many_arguments_are_marked
// command: scripts/execsnoop.cs -c "true $(seq -s ' ' 40)"
// expect-regex: true 1 2 .* 30 31 \.\.\.$

// case: a_long_argument_does_not_hide_the_rest
// command: scripts/execsnoop.cs -c "true $(printf 'a%.0s' {1..3000}) last"
// expect-regex: true a+\.\. last$

// case: the_whole_machine
// needs: guest
// command: exec scripts/execsnoop.cs
// during: forker --children 2 -- true marked
// expect-count \d true marked$: 2

// case: a_program_that_runs_under_another_name
// command: scripts/execsnoop.cs -c 'bash -c "exec -a alias /bin/true word"'
// expect-regex: \d bash -c exec
// expect-regex: \d \[/bin/true\] alias word$
