#!/usr/bin/env corescope
// Shows the memory that was allocated and not freed, by the stack that allocated it.
//
// It follows malloc and its relatives, and so C++'s `new` too. Blocks from before the run are not
// known, and a process that has ended still shows what it never freed. Each call costs microseconds.
//
//     sudo memleak.cs -c CMD
//     sudo memleak.cs -b libjemalloc -p PID -i 10 --older-ms 5000
//     sudo memleak.cs -g -f flamegraph -p PID --duration 60 > leaks.svg

// No allocator has all of the functions below, and each gives some of them the same code.
config = {
  missing_probes = ignore; warn_of_merged_functions = false;
  early_returns = true; limit_to_command = true; print_maps_on_exit = false
}

/// The library or program that has the allocator.
option(-b) binary = "libc";
/// Show this many stacks.
option(-n) top = 10;
/// Report every so many seconds, and not only at the end.
option(-i) seconds = 0;
/// Leave out the blocks that are younger than this.
option older_ms = 0;
/// Print the bytes of all stacks as a map, for -f flamegraph, folded or pprof.
option(-g) graph = false;
/// How many allocated blocks it can follow at a time.
option most_blocks = 1000000;

let @blocks = sparsehash(most_blocks);  // by process and address
global @calls;     // that have not returned yet
global @exec_at;   // a process loses its blocks when it runs another program
global @site_of;   // A stack is large, so a block holds only a number for it, its "site".
global @sites;
global @last_site;
global @held;
global @total;
global @bytes;

begin /top < 1 || seconds < 0 || older_ms < 0/ { usage("--top must be at least 1, and no time negative"); }

// The old block is forgotten now, since another thread may get its address before this call returns.
fn enter($size, $old, $result_at) {
  @calls[call_id] = (size = (uint64)$size, result_at = (uint64)$result_at,
                     old = (uint64)$old, old_block = @blocks[pid, (uint64)$old]);
  delete(@blocks, (pid, (uint64)$old));
}

// When realloc calls malloc, both return the same address, so the outer call replaces the inner.
fn leave($address) {
  $call = @calls[call_id];
  delete(@calls, call_id);
  if ($address != 0) {
    $origin = (stack = ustack, name = comm);
    $site = @site_of[$origin];
    if ($site == 0) {
      $site = ++@last_site;
      @sites[$site] = $origin;
      @site_of[$origin] = $site;
    }
    @blocks[pid, $address] = (size = $call.size, site = $site, since = nsecs);
  } else if ($call.size != 0 && $call.old_block.site != 0) {
    @blocks[pid, $call.old] = $call.old_block;  // a realloc that fails frees nothing
  }
}

// The names that start with _Z are C++'s `new` and `delete`, and those that end in x are jemalloc's.
uprobe:${binary}:malloc, uprobe:${binary}:valloc, uprobe:${binary}:pvalloc, uprobe:${binary}:mallocx,
uprobe:${binary}:_Zn?m*                                   /is_target(curtask)/ { enter(arg0, 0, 0); }
uprobe:${binary}:calloc                                   /is_target(curtask)/ { enter(arg0 * arg1, 0, 0); }
uprobe:${binary}:realloc, uprobe:${binary}:rallocx        /is_target(curtask)/ { enter(arg1, arg0, 0); }
uprobe:${binary}:memalign, uprobe:${binary}:aligned_alloc /is_target(curtask)/ { enter(arg1, 0, 0); }
uprobe:${binary}:posix_memalign                           /is_target(curtask)/ { enter(arg2, 0, arg0); }

uretprobe:${binary}:malloc, uretprobe:${binary}:valloc, uretprobe:${binary}:pvalloc,
uretprobe:${binary}:mallocx, uretprobe:${binary}:_Zn?m*, uretprobe:${binary}:calloc,
uretprobe:${binary}:realloc, uretprobe:${binary}:rallocx, uretprobe:${binary}:memalign,
uretprobe:${binary}:aligned_alloc /has_key(@calls, call_id)/ { leave((uint64)retval); }

uretprobe:${binary}:posix_memalign /has_key(@calls, call_id)/ {
  leave((int32)retval == 0 ? *(uint64 *)@calls[call_id].result_at : 0);
}

uprobe:${binary}:free, uprobe:${binary}:free_*sized, uprobe:${binary}:*dallocx,
uprobe:${binary}:_Zd?Pv* /is_target(curtask)/ { delete(@blocks, (pid, (uint64)arg0)); }

rawtracepoint:sched_process_exec /is_target(curtask)/ { @exec_at[pid] = nsecs; }

fn report() {
  $now = nsecs;
  for ($key, $block : @blocks) {
    if ($block.since > @exec_at[$key.0] && $block.since + older_ms * 1ms <= $now) {
      $origin = @sites[$block.site];
      @held[$origin.stack, $origin.name] = stats($block.size);
      @total = stats($block.size);
    }
  }
  printf("%d bytes in %d blocks are still allocated\n", @total.total, @total.count);
  if (graph) {
    for ($origin, $held : @held) { @bytes[$origin.0, $origin.1] = sum($held.total); }
    print(@bytes);
  } else {
    for ($origin, $held : @held by $held.total desc limit top) {
      printf("\n%d bytes in %d blocks from %s%s", $held.total, $held.count, $origin.1, $origin.0);
    }
  }
  clear(@held); clear(@total); clear(@bytes);
}

interval:s:${seconds} /seconds > 0/ { report(); }
end {
  report();
  if (@last_site == 0) { notef("Nothing was allocated by %s. Name another allocator with -b.", binary); }
}
