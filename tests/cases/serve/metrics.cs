// --serve. data/serve.sh starts the script and scrapes it.
// needs: program:curl
// command: . $SCRATCH/data/serve.sh

// case: every_kind_of_map
// needs: program:promtool
// command: serve one; echo $address; scrape > $SCRATCH/metrics
// command: cat $SCRATCH/metrics; promtool check metrics < $SCRATCH/metrics
enum State { Busy, Idle }
global @hidden = 1;
begin {
  @calls["a\"\\\n\xff", 2] = count();
  @queueDepth = -3;
  @us = hist(5); @us = hist(8);
  @size[(state = 1)] = lhist(10, 0, 20, 10);
  @count = stats(4); @count = stats(6);
  @time[7] = dwell(Busy);
  @s = "text"; @S = 0.5;
  print(@hidden / (@hidden - 1));
}
// expect-regex: ^127\.0\.0\.1:\d+$
// expect-regex: ^corescope_lost_total\{cause="division_by_zero",line="\d+"\} 1$
// expect: corescope_maps 0.5
// expect: # TYPE corescope_calls_total counter
// expect: corescope_calls_total{key0="a\"\\\n\\xff",key1="2"} 1
// expect: corescope_mapcount_count 2
// expect: corescope_mapcount_sum 10
// expect: # TYPE corescope_queue_depth gauge
// expect: corescope_queue_depth -3
// expect: corescope_maps_2{value="text"} 1
// expect: corescope_size_bucket{key_state="1",le="9"} 0
// expect: corescope_size_bucket{key_state="1",le="19"} 1
// expect: corescope_size_bucket{key_state="1",le="+Inf"} 1
// expect: corescope_time_seconds_total{key="7",state="Idle"} 0
// expect: corescope_usecs_count 2
// expect: corescope_usecs_sum 13
// expect: corescope_usecs_bucket{le="3"} 0
// expect: corescope_usecs_bucket{le="7"} 1
// expect: corescope_usecs_bucket{le="15"} 2
// expect-absent: hidden

// case: the_cap_is_reported
// command: serve one; scrape; cat $SCRATCH/one.log >&2
begin { for ($i : 0..20005) { @many[$i] = $i; } }
// expect-count ^corescope_many\{: 20000
// expect-absent: {key="4"}
// expect: corescope_dropped_series{map="@many"} 5
// expect-stderr-contains: only its 20000 largest keys are published

// case: stalled_clients_hold_up_nothing
// command: serve one
// command: exec 3<>/dev/tcp/${address/:/\/} 4<>/dev/tcp/${address/:/\/} 5<>/dev/tcp/${address/:/\/}
// command: printf 'GET /metr' >&3; printf 'GET /metrics HTTP/1.0\r\n\r\n' >&4; printf '\377\0\r\n\r\n' >&5
// command: until (($(scrape | sed -n 's/^corescope_ticks_total //p') >= 20)); do :; done; echo ticking
interval:ms:10 { @ticks = count(); }
// expect: ticking

// case: a_port_in_use
// command: serve one; corescope --serve $address $SCRIPT
begin { @ = 1; }
// expect-error: cannot listen on 127.0.0.1:

// case: a_wrong_address
// command: corescope --serve 127.0.0.1:99999 $SCRIPT
begin { @ = 1; }
// expect-status: 2
// expect-error: --serve takes PORT or ADDRESS:PORT

// case: prometheus_adds_up_two_instances
// needs: root program:prometheus program:jq
// timeout: 60
// command: cp $WORKLOADS/getppid $SCRATCH/a$$; cp $WORKLOADS/getppid $SCRATCH/b$$
// command: serve a a$$; first=$address; serve b b$$
// command: $SCRATCH/a$$ --calls 300; $SCRATCH/b$$ --calls 45
// command: echo "{global: {scrape_interval: 1s}, scrape_configs: [{job_name: corescope,
// command:   static_configs: [{targets: ['$first', '$address']}]}]}" > $SCRATCH/prometheus.yml
// command: prometheus --config.file $SCRATCH/prometheus.yml --storage.tsdb.path $SCRATCH/series \
// command:   --web.listen-address 127.0.0.1:0 2> $SCRATCH/prometheus.log & started+=($!)
// command: query() { get "http://$(sed -n 's/.*Listening on" address=//p' $SCRATCH/prometheus.log)/api/v1/query" \
// command:   --data-urlencode "query=$1" | jq -r '.data.result[0].value[1]'; }
// command: until grep -q 'Listening on"' $SCRATCH/prometheus.log && [[ $(query 'sum(up)') == 2 ]]; do sleep 0.3; done
// command: echo "calls: $(query 'sum(corescope_calls_total)')"
// command: echo "below 8: $(query 'sum(corescope_sizes_bucket{le="7"})'), sum: $(query 'sum(corescope_sizes_sum)')"
tracepoint:syscalls:sys_enter_getppid /comm == str($1)/ { @calls = count(); @sizes = hist(5); }
// expect: calls: 345
// expect: below 8: 345, sum: 1725

// case: nothing_to_publish
// command: corescope --serve 0 --duration 0.1 "$SCRIPT"
global @n;
begin { @n = 1; }
// expect-stderr-contains: warning: the script has no map to publish

// case: fields_that_are_spelled_alike_get_distinct_labels
// needs: program:promtool
// command: serve one; scrape | tee $SCRATCH/metrics; promtool check metrics < $SCRATCH/metrics
begin { @m[(aB = 1, a_b = 2, a_b_2 = 3)] = 7; @n[(value = 1, key_value = 2)] = "text"; }
// expect: corescope_mapm{a_b="1",a_b_2="2",a_b_2_2="3"} 7
// expect: corescope_n{key_value="1",key_value_2="2",value="text"} 1

// case: hundreds_of_idle_clients_delay_no_scrape
// A third say nothing, a third stop in the middle of a request, and a third never read the answer.
// command: serve one
// command: for ((i = 0; i < 100; i++)); do for request in '' 'GET /metr' 'GET /metrics HTTP/1.0\r\n\r\n'; do
// command:   exec {client}<>/dev/tcp/${address/:/\/}; printf "$request" >&$client
// command: done; done
// command: get --max-time 4 "http://$address/metrics"
begin { @answer = 42; }
// expect: corescope_answer 42

// case: compression_and_other_paths
// command: serve one
// command: get -H 'Accept-Encoding: gzip' "http://$address/metrics" | gunzip
// command: get -w '%{http_code}\n' "http://$address/other" || true
begin { @answer = 42; }
// expect: corescope_answer 42
// expect: 404

// case: emptying_a_map_keeps_its_totals
// command: serve one; for round in 1 2 3; do kill -USR1 $!; until scrape | grep -q "^corescope_rounds $round"; do sleep 0.02; done; done; scrape
self:signal:SIGUSR1 {
  @calls["a"] = count(); @calls["a"] = count(); @sizes = hist(5); @level = sum(7);
  clear(@calls); zero(@sizes); zero(@level);
  @calls["b"] = count(); @rounds++;
}
// expect-contains: corescope_calls_total{key="a"} 6
// expect-contains: corescope_calls_total{key="b"} 3
// expect-contains: corescope_sizes_sum 15
// expect-contains: corescope_level 0

// case: a_key_keeps_the_name_that_it_was_published_with
// needs: root
// command: serve one; map=$(jit before | sed -n 's/^map //p'); scrape | grep ^corescope_calls
// command: sed -i s/before/afterwards/ $map; scrape | grep ^corescope_calls; rm $map
uprobe:jit:main { @pid = pid; }
tracepoint:syscalls:sys_enter_getppid /pid == @pid/ { @calls[ustack(1)] = count(); }
// expect-count ^corescope_calls_total.*before.* 1$: 2
// expect-absent: afterwards

// case: counts_that_no_scrape_can_see_get_a_warning
// needs: root
// command: corescope --serve 0 -c true $SCRIPT
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @cleared[pid] = count(); @deleted[pid] = count(); @kept[pid] = count(); }
tracepoint:syscalls:sys_enter_getpgid /pid == cpid/ { clear(@cleared); }
interval:s:9 { delete(@deleted, 1); clear(@kept); }
// expect-stderr-count Prometheus never sees what was added to @(cleared|deleted) between: 2
// expect-stderr-absent: @kept
