// The functions that the product's code names, but calls only with a running kernel or a program's
// file at hand. The linker needs each of them. If one is called after all, the engine stops with
// its name, so that nothing wrong is printed. A new name on this list needs that same reason.
/* global addToLibrary */

const absentFunctions = `
  ZydisDecoderDecodeFull ZydisDecoderInit ZydisRegisterGetLargestEnclosing

  bpf_prog_load btf__base_btf btf__find_by_name_kind btf__free btf__name_by_offset btf__new
  btf__new_empty btf__parse_raw btf__parse_raw_split btf__raw_data btf__type_by_id btf__type_cnt
  libbpf_probe_bpf_helper libbpf_probe_bpf_map_type libbpf_set_print libbpf_version_string

  elf_begin elf_end elf_getdata elf_getscn elf_nextscn elf_version
  gelf_getehdr gelf_getnote gelf_getphdr gelf_getrela gelf_getshdr gelf_getsym

  cplus_demangle_v3_callback rust_demangle_callback

  msg_lseek tracecmd_msg_data_send tracecmd_msg_handle_cache

  close_range eventfd_write fsconfig fsmount fsopen posix_spawn_file_actions_addclosefrom_np prctl
  sched_getcpu syscall`;

for (const name of absentFunctions.trim().split(/\s+/)) {
  // Emscripten copies the text of a function into the engine, so it takes that text as well.
  addToLibrary({ [name]: `() => abort("this needs corescope on Linux, since it calls ${name}")` });
}
