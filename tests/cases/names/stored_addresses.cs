// `usym` of an address that a probe stored as a number, and so without its process.
// needs: root
uprobe:functions:run_round /comm == "functions"/ { @address = reg("ip"); }

// case: of_the_target
// workload: functions --calls 1
end { print(usym(@address)); }
// expect: run_round

// case: of_any_process
// during: functions --calls 1
end { print(usym(@address)); }
// expect: run_round

// case: of_no_process
// workload: functions --calls 1
end { print(usym(0x1234)); print(usym(0x1235)); }
// expect: 0x1234
// expect-stderr-count usym cannot tell which process: 1
