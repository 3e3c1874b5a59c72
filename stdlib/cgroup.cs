// Cgroups of the unified hierarchy.

/// Whether the current task, or the one given, is in a cgroup or in one below it. The cgroup is named
/// as for --cgroup, by a constant, and must exist when the script starts.
/// Example: profile:hz:99 /in_cgroup("/")/ { @[comm] = count(); }
fn in_cgroup($path) { return __is_in_cgroup(curtask, __cgroup_id($path)); }
fn in_cgroup($task, $path) { return __is_in_cgroup($task, __cgroup_id($path)); }

fn __is_in_cgroup($task, $id) { return __is_cgroup_within($task.cgroups.dfl_cgrp, $id); }

fn __is_cgroup_within($inner, $id) {
  $cgroup = $inner;
  // A cgroup starts with its `self`, so a pointer to the parent's `self` is one to the parent.
  while ($cgroup != 0 && $cgroup.kn.id != $id) { $cgroup = (struct cgroup *)$cgroup.self.parent; }
  return $cgroup != 0;
}
