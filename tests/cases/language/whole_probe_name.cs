// A constant can be the whole name of a probe.
// args: --when end
option when = "begin";
${when} { print(probe); }
begin { exit(); }
// expect: end
