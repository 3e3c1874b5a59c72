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
/// What stands before `malloc` in the allocator's names.
option prefix = "{,je_,_rjem_,tc_,mi_}";
/// Show this many stacks.
option(-n) top = 10, at_least(1);
/// Report every so many seconds, and not only at the end.
option(-i) seconds = 0, at_least(0);
/// Leave out the blocks that are younger than this.
option older_ms = 0, at_least(0);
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

// A pid is given out again, so a process is known by its start too.
macro process() { (pid, curtask.group_leader.start_time) }

// The old block is forgotten now, since another thread may get its address before this call returns.
fn enter($size, $old, $result_at) {
  @calls[call_id] = (size = (uint64)$size, result_at = (uint64)$result_at,
                     old = (uint64)$old, old_block = @blocks[process, (uint64)$old]);
  delete(@blocks, (process, (uint64)$old));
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
    @blocks[process, $address] = (size = $call.size, site = $site, since = nsecs);
  } else if ($call.size != 0 && $call.old_block.site != 0) {
    @blocks[process, $call.old] = $call.old_block;  // a realloc that fails frees nothing
  }
}

// The functions, by their arguments. Those that start with _Z are C++'s `new` and `delete`, those that
// end in x are jemalloc's, and those with a suffix are mimalloc's.
macro by_size()      { "{malloc,mallocx,zalloc,valloc,pvalloc}{,_small,_aligned}" }
macro by_count()     { "calloc{,_aligned}" }
macro by_alignment() { "{memalign,aligned_alloc}" }
macro resize()       { "{realloc,rallocx}{,_aligned}" }
macro new()          { "_Zn?m{,St11align_val_t}{,RKSt9nothrow_t}" }

uprobe:${binary}:${prefix}${by_size},
uprobe:${binary}:${new}                   /is_target(curtask)/ { enter(arg0, 0, 0); }
uprobe:${binary}:${prefix}${by_count}     /is_target(curtask)/ { enter(arg0 * arg1, 0, 0); }
uprobe:${binary}:${prefix}${by_alignment} /is_target(curtask)/ { enter(arg1, 0, 0); }
uprobe:${binary}:${prefix}${resize},
uprobe:${binary}:${prefix}xallocx         /is_target(curtask)/ { enter(arg1, arg0, 0); }
uprobe:${binary}:${prefix}reallocarray    /is_target(curtask)/ { enter(arg1 * arg2, arg0, 0); }
uprobe:${binary}:${prefix}posix_memalign  /is_target(curtask)/ { enter(arg2, 0, arg0); }

uretprobe:${binary}:${prefix}${by_size}, uretprobe:${binary}:${new}, uretprobe:${binary}:${prefix}${by_count},
uretprobe:${binary}:${prefix}${by_alignment}, uretprobe:${binary}:${prefix}${resize},
uretprobe:${binary}:${prefix}reallocarray /has_key(@calls, call_id)/ { leave((uint64)retval); }

uretprobe:${binary}:${prefix}posix_memalign /has_key(@calls, call_id)/ {
  leave((int32)retval == 0 ? *(uint64 *)@calls[call_id].result_at : 0);
}

// It resizes a block in place, and returns the size that the block then has.
uretprobe:${binary}:${prefix}xallocx /has_key(@calls, call_id)/ {
  leave((uint64)retval >= @calls[call_id].size ? @calls[call_id].old : 0);
}

uprobe:${binary}:${prefix}"{free,cfree,dallocx,sdallocx}{,_aligned}{,_size,_sized}{,_aligned}",
uprobe:${binary}:"_Zd?Pv{,m}{,St11align_val_t}{,RKSt9nothrow_t}" /is_target(curtask)/ {
  delete(@blocks, (process, (uint64)arg0));
}

rawtracepoint:sched_process_exec /is_target(curtask)/ { @exec_at[process] = nsecs; }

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

macro has_allocator() { has_probe(concat("uprobe:", binary, ":", prefix, "malloc")) }

begin /!has_allocator/ { usage("found no `malloc` in %s; name the allocator with -b or --prefix", binary); }
interval:s:${seconds} /seconds > 0 && has_allocator/ { report(); }
end /has_allocator/ {
  report();
  if (@last_site == 0) { notef("Nothing was allocated by %s. Name another allocator with -b.", binary); }
}
