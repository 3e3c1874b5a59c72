// A function of the standard library whose name begins with `__` is private. One of them calls any
// BPF helper, which would let a script send signals without --unsafe.

// case: by_name
begin { __helper(109, 9); }
// expect-error: `__helper` is private to the standard library

// case: as_a_value
begin { print(__helper(pid)); }
// expect-error: `__helper` is private to the standard library

// case: written_in_the_language
begin { print(__swap16(1)); }
// expect-error: `__swap16` is private to the standard library

// case: through_a_macro_of_the_library
begin { kptr(__helper(109, 9)); }
// expect-error: `__helper` is private to the standard library

// case: through_a_define
#define KILL __helper(109, 9)
begin { KILL; }
// expect-error: `__helper` is private to the standard library

// case: through_the_name_of_a_probe
interval:s:${__pid_namespace} { }
// expect-error: `__pid_namespace` is private to the standard library

// case: through_systemtap
// command: corescope --lang stap -e 'probe begin { println(@const("__pid_namespace")) }'
// expect-error: `__pid_namespace` is private to the standard library

// case: a_map_of_the_library
begin { @__pid_level = 3; }
// expect-error: @__pid_level is private to the standard library

// case: a_script_may_have_such_names_of_its_own
fn __helper($n) { @__mine = $n; return $n + 1; }
begin { print(__helper(1)); }
// expect: 2
