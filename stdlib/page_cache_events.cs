// The `memory:` events of the page cache. Each fires in the thread that causes it. `file` is the last part of
// the file's path, and is empty for a file system's own blocks.

/// A thread reads so many `pages` of a file through the page cache, whether they are there or not.
/// Example: memory:cache_read { @pages[args.file] = sum(args.pages); }
event memory:cache_read(pid: uint32, name: string, file: string, pages: int64);

/// So many `pages` of a `memory:cache_read` had to be fetched, by that read or by the readahead of an earlier one.
/// Example: memory:cache_missed { @pages[args.file] = sum(args.pages); }
event memory:cache_missed(pid: uint32, name: string, file: string, pages: int64);

/// Pages join the page cache, to be read, read ahead, mapped or written.
/// Example: memory:cache_added { @pages[args.name] = sum(args.pages); }
event memory:cache_added(pid: uint32, name: string, file: string, pages: int64);

/// Pages that were clean are changed, and so will have to be written back.
/// Example: memory:cache_dirtied { @pages[args.name, args.file] = sum(args.pages); }
event memory:cache_dirtied(pid: uint32, name: string, file: string, pages: int64);

/// Pages leave the page cache, because memory is short or because their file is cut or deleted.
/// Example: memory:cache_removed { @pages[args.file] = sum(args.pages); }
event memory:cache_removed(pid: uint32, name: string, file: string, pages: int64);

// A `mapping` is the cache of one file, and a folio is a run of its pages.
fn __cached_file($mapping) {
  $alias = $mapping.host.i_dentry.first;
  if ($alias == 0) { return ""; }
  $offset = __defined(offsetof(struct dentry, d_u.d_alias)) ? offsetof(struct dentry, d_u.d_alias) : offsetof(struct dentry, d_alias);
  return str(((struct dentry *)((uint64)$alias - $offset)).d_name.name, 64);
}

fn __folio_pages($folio) {
  $flags = *(uint64 *)$folio;
  if (($flags >> PG_head & 1) == 0) { return 1; }
  return 1 << (int64)(__defined($folio._folio_order) ? $folio._folio_order : $folio._flags_1 & 0xff);
}

rawtracepoint:mm_filemap_add_to_page_cache /is_target(curtask)/ {
  fire memory:cache_added(pid, comm, __cached_file(args.folio.mapping), __folio_pages(args.folio));
}

rawtracepoint:writeback_dirty_folio /is_target(curtask)/ {
  fire memory:cache_dirtied(pid, comm, __cached_file(args.mapping), __folio_pages(args.folio));
}

rawtracepoint:mm_filemap_delete_from_page_cache /is_target(curtask)/ {
  fire memory:cache_removed(pid, comm, __cached_file(args.folio.mapping), __folio_pages(args.folio));
}

// By the time that a read reaches a page, readahead has usually fetched it, so the kernel sees no miss. Here a
// page is marked as fresh when it is added, and the read that finds the mark has missed. One word has the marks
// of 64 pages. Those that nobody reads are forgotten in time.
let @__fresh_pages = lruhash(16384);

// The bits of a word that stand for the pages from `$first` up to `$end`.
fn __bits_of_pages($word, $first, $end) {
  $all = ~(uint64)0;
  return $all << max($first - $word * 64, 0) & $all >> max($word * 64 + 64 - $end, 0);
}

fn __count_bits($bits) {
  $pairs = $bits - ($bits >> 1 & 0x5555555555555555);
  $nibbles = ($pairs & 0x3333333333333333) + ($pairs >> 2 & 0x3333333333333333);
  return (int64)(($nibbles + ($nibbles >> 4) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56);
}

// Takes the marks off some pages, and returns how many had one.
fn __take_fresh_pages($mapping, $first, $end) {
  $count = 0;
  for ($word : $first / 64..($end + 63) / 64) {
    $found = @__fresh_pages[$mapping, $word] & __bits_of_pages($word, $first, $end);
    if ($found != 0) { @__fresh_pages[$mapping, $word] &= ~$found; }
    $count += __count_bits($found);
  }
  return $count;
}

rawtracepoint:mm_filemap_add_to_page_cache /is_handled("memory:cache_missed") && is_target(curtask)/ {
  $first = (int64)args.folio.index;
  $end = $first + __folio_pages(args.folio);
  for ($word : $first / 64..($end + 63) / 64) {
    @__fresh_pages[args.folio.mapping, $word] |= __bits_of_pages($word, $first, $end);
  }
}

// A page that was added to be written has not been fetched.
rawtracepoint:writeback_dirty_folio /is_handled("memory:cache_missed") && is_target(curtask)/ {
  $first = (int64)args.folio.index;
  $_ = __take_fresh_pages(args.mapping, $first, $first + __folio_pages(args.folio));
}

let @__last_batch = lruhash(8192);  // by thread

// A batch has at most 31 folios, of at most 512 pages.
const __MOST_PAGES_IN_BATCH = 16384;

// A read gets its pages in batches. For each, the kernel tells where it starts and where the whole read ends,
// which may be past the end of the file.
fn __read_batch($mapping, $first, $wanted_end) {
  $end = min($wanted_end, ($mapping.host.i_size + __page_size - 1) / __page_size);
  if ($end <= $first) { return; }
  $last = @__last_batch[tid(init)];
  @__last_batch[tid(init)] = (mapping = $mapping, first = $first, end = $wanted_end);
  if ($last.mapping != $mapping || $last.end != $wanted_end || $last.first >= $first) {
    fire memory:cache_read(pid, comm, __cached_file($mapping), $end - $first);
  }
  if (is_handled("memory:cache_missed")) {
    $missed = __take_fresh_pages($mapping, $first, min($end, $first + __MOST_PAGES_IN_BATCH));
    if ($missed > 0) { fire memory:cache_missed(pid, comm, __cached_file($mapping), $missed); }
  }
}

// The tracepoint is new in Linux 6.12.
const __lacks_read_tracepoint = !replaying && !has_probe("rawtracepoint:mm_filemap_get_pages");

rawtracepoint:mm_filemap_get_pages /!__lacks_read_tracepoint && is_target(curtask)/ {
  __read_batch(args.mapping, (int64)args.index, (int64)args.last_index + 1);
}

fexit:filemap_get_pages /__lacks_read_tracepoint && retval == 0 && is_target(curtask)/ {
  $end = args.iocb.ki_pos + (int64)(__defined(args.count) ? args.count : args.iter.count);
  __read_batch(args.iocb.ki_filp.f_mapping, args.iocb.ki_pos / __page_size, ($end + __page_size - 1) / __page_size);
}
