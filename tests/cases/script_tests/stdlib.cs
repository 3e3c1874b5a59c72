// The functions of stdlib/ that need no event, tested as users test their own.
// needs: root
// flags: --test

// The compiler cannot fold what comes out of a map.
fn unfolded($text: string) { @text = $text; return @text; }

test:abs { assert(abs(-3) == 3 && abs(3) == 3 && abs(-0.5) == 0.5 && abs(~(uint64)0) == ~(uint64)0, "abs"); }
test:min_and_max {
  assert(min(2, 3) == 2 && max(2, 3) == 3 && max(0.5, -1) == 0.5, "plain numbers");
  assert(min(-1, (uint64)1) == -1 && max(-1, (uint64)1) == 1, "a negative number is less than an unsigned one");
}
test:sqrt {
  for ($n : 0..200) { assert(sqrt($n * $n) == $n && sqrt($n * $n + 2 * $n) == $n, "rounded down"); }
  assert(abs(sqrt(2.0) * sqrt(2.0) - 2) < 1.0e-12, "of a float");
}
test:strlen { assert(strlen(unfolded("")) == 0 && strlen(unfolded("four")) == 4, "strlen"); }
test:strncmp { assert(strncmp(unfolded("abcd"), "abx", 2) == 0 && strncmp(unfolded("abcd"), "abx", 3) == 1, "strncmp"); }
test:strstr {
  assert(strstr(unfolded("aaab"), "aab") == 1, "after a false start");
  assert(strstr(unfolded("abc"), "") == 0 && strstr(unfolded("abc"), "abcd") == -1, "the edges");
  assert(strcontains(unfolded("tracing"), "cin") && !strcontains(unfolded("tracing"), "can"), "strcontains");
}
test:globmatch {
  assert(globmatch(unfolded("abcabd"), "*ab[c-d]") && globmatch(unfolded("a*"), "?\\*"), "matches");
  assert(!globmatch(unfolded("abc"), "ab[!c]") && !globmatch(unfolded("abc"), "ab"), "does not match");
}
test:memcmp { assert(memcmp("abc", "abd", 3) < 0 && memcmp("abc", "abd", 2) == 0 && memcmp("b", "a", 1) > 0, "memcmp"); }
test:str_concat { assert(str_concat(unfolded("a"), "b") == "ab", "str_concat"); }
test:find {
  @sizes[1] = 10;
  $size = 5;
  assert(!find(@sizes, 2, $size) && $size == 5, "an absent key leaves the variable alone");
  assert(find(@sizes, 1, $size) && $size == 10, "a key that is there");
}
test:this_task {
  assert(task_pid(curtask) == pid && task_tid(curtask) == tid && find_task(tid) == curtask, "ids");
  assert(leader_tid == pid && leader_comm == "corescope" && pcomm == leader_comm, "the first thread");
  assert(find_task(ppid) == curtask.real_parent.group_leader, "the parent");
  assert(container_of(&curtask.comm, struct task_struct, comm) == curtask, "container_of");
}
// expect: 11 passed, 0 failed
