#!/usr/bin/env corescope
// Shows how well the page cache serves reads.
//
// All numbers are pages. A page that a read asks for is a miss if it had to be fetched, even if
// readahead did that a moment earlier, and otherwise a hit. Files that are mapped are read without
// the kernel, so they show only under ADDED. Many misses beside many REMOVED mean too little memory.
//
//     sudo cachestat.cs 5 3   every five seconds, three times
//     sudo cachestat.cs -i 0 -c CMD

/// Report every so many seconds; with 0, only at the end.
option(-i) interval = 1, at_least(0);
/// The same as -i.
argument seconds = 0, at_least(1);
/// End after so many reports.
argument reports = 0, at_least(1);

const period = seconds > 0 ? seconds : interval;
const columns = "{TIME:%-8s} {HITS:%10d} {MISSES:%10d} {DIRTIES:%10d} {HIT RATIO:%8.2f%%} {ADDED:%10d} {REMOVED:%10d}";
global @pages, @reported;

enum Kind { Read, Missed, Dirtied, Added, Removed }

memory:cache_read    { @pages[Read] = sum(args.pages); }
memory:cache_missed  { @pages[Missed] = sum(args.pages); }
memory:cache_dirtied { @pages[Dirtied] = sum(args.pages); }
memory:cache_added   { @pages[Added] = sum(args.pages); }
memory:cache_removed { @pages[Removed] = sum(args.pages); }

begin { heading(columns); }

fn report() {
  // The misses of a long read can come in the interval after its start.
  $hits = max(@pages[Read] - @pages[Missed], 0);
  row(columns, strftime("%H:%M:%S", nsecs), $hits, @pages[Missed], @pages[Dirtied],
      percent($hits, $hits + @pages[Missed]), @pages[Added], @pages[Removed]);
  clear(@pages);
}

interval:s:${period} /period > 0/ {
  report();
  if (++@reported == reports) { exit(); }
}
end /reports == 0 || @reported < reports/ { report(); }
