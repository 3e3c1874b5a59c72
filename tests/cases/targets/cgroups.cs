// --cgroup and in_cgroup. The cases make cgroups, so they run in a guest.
// needs: guest
// command: . $SCRATCH/data/targets.sh
// command: make_groups web web/old other

// case: all that runs in it and below it, now and later
// command: held getppid --hold --calls 1; echo $pid >$top/web/old/cgroup.procs; early=$pid
// command: held getppid --hold --calls 10000; echo $pid >$top/web/cgroup.procs; leaver=$pid
// command: trace corescope "$SCRIPT" --cgroup web
// command: echo $leaver >$top/other/cgroup.procs; kill -CONT $early $leaver; wait $early $leaver
// command: make_groups web/new; inside web/new getppid --threads 2 --calls 10
// command: inside other getppid; getppid; stop
tracepoint:syscalls:sys_enter_getppid /comm == "getppid" && is_target(curtask)/ { @by_task = count(); }
tracepoint:syscalls:sys_enter_getppid /comm == "getppid" && is_target(tid)/ { @by_tid = count(); }
tracepoint:syscalls:sys_enter_getppid /comm == "getppid" && in_cgroup("/web")/ { @in_web = count(); }
tracepoint:syscalls:sys_enter_getppid /comm == "getppid" && in_cgroup(curtask, "web/old")/ { @in_old = count(); }
tracepoint:sched:sched_waking /args.comm == "getppid" && args.pid != tid && is_target(args.pid)/ { @woken = max(1); }
// expect: @by_task: 21
// expect: @by_tid: 21
// expect: @in_old: 1
// expect: @in_web: 21
// expect: @woken: 1

// case: it filters probes by itself, and its removal ends the run
// command: trace corescope "$SCRIPT" --cgroup $top/web/old
// command: inside web/old functions --calls 7; inside web functions --calls 100
// command: rmdir $top/web/old; finish
uprobe:functions:run_round { @calls = count(); }
// expect: @calls: 7
// expect-stderr-contains: the cgroup has been removed

// case: the ways to name one
// command: id=3f2a9c$(printf '0%.0s' {1..58})
// command: make_groups web/docker-$id.scope web/libpod-conmon-$id.scope
// command: for name in $top/web/old /web/old web/old old 3f2a; do corescope -q "$SCRIPT" --cgroup $name; done
begin { print(target_name); }
// expect-count /web/old$: 4
// expect-count /web/docker-3f2a9c0+\.scope$: 1

// case: several matches are listed
// command: make_groups other/old; corescope -e 'begin {}' --cgroup old
// expect-error: `old` matches 2 cgroups
// expect-stderr-regex: /other/old \S+/web/old
// expect-status: 2

// case: no match
// command: corescope -e 'begin {}' --cgroup wed
// expect-error: there is no cgroup `wed`
// expect-stderr-contains: did you mean `web`

// case: the tools honour it
// command: work() { for group in web other; do inside $group renamed in_$group; done; }
// command: for tool in 'execsnoop' 'opensnoop' 'schedule --by name' 'cputop -n 1000' 'tpoint syscalls:sys_enter_getppid'; do
// command:   trace corescope $tool --cgroup web >"$SCRATCH/out"; work; stop
// command:   echo "${tool%% *} $(grep -c -m1 'in_web\|renamed' "$SCRATCH/out") $(grep -c in_other "$SCRATCH/out")"
// command: done
// timeout: 60
// expect-count ^\w+ 1 0$: 5

// case: a sleeper counts only while it is in the cgroup
// command: held sleeper --hold --threads 2 --times 1 --ms 100000; kill -CONT $pid
// command: trace corescope schedule --cgroup web; sleep 1
// command: echo $pid >$top/web/cgroup.procs; sleep 1; echo $pid >$top/other/cgroup.procs; sleep 2; stop
// expect-regex: ^traced cgroup: \S+/web$
// expect-range sleeping:: 2000000..4000000

// case: a unit's name is never taken for a container's id
// command: zeros=$(printf '0%.0s' {1..58}); make_groups web/db.service web/docker-db41c9$zeros.scope web/docker-cafe12$zeros.scope
// command: for name in db db41c9 cafe cafe1 ca; do echo "$name: $(corescope -q "$SCRIPT" --cgroup $name 2>&1 | head -1)"; done
begin { print(target_name); }
// expect-regex: ^db: .*/web/db.service$
// expect-regex: ^db41c9: .*/docker-db41c90+.scope$
// expect-count ^ca\w*: error: there is no cgroup: 3
