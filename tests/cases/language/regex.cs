// Regular expressions.

// case: match_group_and_replace
begin {
  print((regex_match("worker-12", "^[a-z]+-\\d+$"), regex_match("worker", "[0-9]")));
  print((regex_group("GET /a.html", "^(\\w+) (.*)", 2), regex_group("GET", "(x)", 1), regex_group("GET", "E", 5)));
  print(regex_replace("a=1, b=22", "(\\w)=([0-9]+)", "\\2:\\1"));
  print(regex_replace("abc", "x*", "-"));
}
// expect: (true, false)
// expect: (/a.html, , )
// expect: 1:a, 22:b
// expect: -a-b-c-

// case: a_report_groups_traced_text_by_its_shape
// needs: root
// workload: opener /nonexistent/12 /nonexistent/345 /nonexistent/log
tracepoint:syscalls:sys_enter_openat /pid == cpid && args.flags == 256/ { @paths[str(args.filename)] = count(); }
end {
  for ($path, $opens : @paths) { @shapes[regex_replace($path, "[0-9]+", "N")] = sum($opens); }
  clear(@paths);
}
// expect: @shapes[/nonexistent/log]: 1
// expect: @shapes[/nonexistent/N]: 2

// case: a_kernel_probe_filters_what_it_prints
// needs: root
// workload: opener /nonexistent/12 /nonexistent/log
tracepoint:syscalls:sys_enter_openat /pid == cpid/ {
  if (regex_match(str(args.filename), "^/nonexistent/[0-9]+$")) { print(regex_group(str(args.filename), "[0-9]+", 0)); }
}
// expect: 12
// expect-nothing-else:

// case: a_kernel_probe_cannot_count_by_one
// needs: root
tracepoint:syscalls:sys_enter_getppid /regex_match(comm, "^get")/ { @ = count(); }
// expect-error: user space

// case: a_wrong_constant_pattern_is_found_before_the_run
begin { print("ran"); print(regex_match("a", "(a")); }
// expect-error: regex.cs:
// expect-absent: ran

// case: a_wrong_pattern_that_was_computed
begin { @pattern = "[a"; print(regex_match("a", @pattern)); }
// expect-error: regular expression

// case: counts_that_multiply_are_refused_and_those_that_add_up_are_not
// command: corescope -qe 'begin { print(regex_match("12-345", "^(\\d{2}-\\d{1,300}){1,2}x{0,300}y{0,300}$")); }'
// command: corescope $SCRIPT
begin { print(regex_match("a", "((a{1000}){1000}){1000}")); }
// expect: true
// expect-error: limit of 2048 items
