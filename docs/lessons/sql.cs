// An event for programs that use SQLite. It follows one statement in each thread, so one that
// begins inside another takes its place.

/// A statement has ended. It gave so many `rows`, and `took` so many nanoseconds.
event sql:done(text, rows, took);

global @sql;

uprobe:libsqlite3:sqlite3_prepare_v2 { @sql[tid] = (text = str(arg1), rows = 0, began = nsecs); }

uretprobe:libsqlite3:sqlite3_step /(int32)retval == 100 && has_key(@sql, tid)/ { @sql[tid].rows++; }

uprobe:libsqlite3:sqlite3_finalize /has_key(@sql, tid)/ {
  fire sql:done(@sql[tid].text, @sql[tid].rows, nsecs - @sql[tid].began);
  delete(@sql, tid);
}
