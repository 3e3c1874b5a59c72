// libFuzzer's entry for the readers of other programs' files; CORESCOPE_FUZZ names the target. Any
// input may be refused with an Error, but none may crash or hang.
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "runtime/python/versions.h"
#include "runtime/recordings/chunks.h"
#include "runtime/replay/perf_data.h"
#include "runtime/replay/recording.h"
#include "runtime/replay/stored_run.h"
#include "system/binaries/binary_symbols.h"
#include "system/binaries/debug_files.h"
#include "system/binaries/file_warnings.h"
#include "system/binaries/function_bounds.h"
#include "system/binaries/go_functions.h"
#include "system/binaries/unwind_table.h"

namespace corescope {
namespace {

void inspect_symbols(const SymbolTable& table) {
  for (const SymbolTable::Entry& entry : table.entries) {
    if (entry.name >= table.names.size()) abort();
    table.find(entry.address + entry.size);
  }
}

void fuzz_elf(std::string_view bytes) {
  const ElfFile file = ElfFile::from_bytes(bytes, "/nonexistent/input");
  inspect_symbols(read_symbols(file));
  FunctionBounds(file).find(0x1000);
  find_dwarf_file(file);
}

// The walker searches the rows, and the loader indexes the rules with them.
void inspect_rows(const UnwindTable& table) {
  if (!std::ranges::is_sorted(table.rows, {}, &UnwindTable::Row::address)) abort();
  for (const UnwindTable::Row& row : table.rows) {
    if (row.rule >= table.rules.all().size()) abort();
  }
}

void fuzz_unwinding(std::string_view bytes) {
  const ElfFile file = ElfFile::from_bytes(bytes, "/nonexistent/input");
  inspect_rows(read_unwind_table(file));
  python_layout(file);
}

void fuzz_go_table(std::string_view bytes) {
  const GoTableBytes go{std::string(bytes), 0, {0, 1 << 24}};
  inspect_symbols(parse_go_functions(go.bytes, go.text_start, go.code));
  inspect_rows(rows_of_go_table(go));
}

void fuzz_perf_data(std::string_view bytes) {
  if (!starts_like_perf_data(bytes)) return;
  Descriptor file(memfd_create("input", MFD_CLOEXEC));
  if (write(file.get(), bytes.data(), bytes.size()) != std::ssize(bytes)) abort();
  const Recording recording(fmt::format("/proc/self/fd/{}", file.get()));
  // A Recording reads the events in a child, where the fuzzer would not see a crash.
  const std::unique_ptr<TraceFile> data = open_perf_data(std::move(file), "input");
  static Batch batch;
  batch.next_offsets.fill(0);
  batch.wanted.set();
  for (batch.has_ended = false; !batch.has_ended;) data->read(batch);
}

void read_stored_run(std::string_view bytes) {
  Descriptor file(memfd_create("input", MFD_CLOEXEC));
  if (write(file.get(), bytes.data(), bytes.size()) != std::ssize(bytes)) abort();
  const StoredRun run(std::move(file), "input");
  const std::vector<recording::Field>& fields = run.contents().fields;
  run.read([&](const recording::Firing& firing) {
    for (const recording::Record& record : firing.records) {
      recording::each_value(record, fields.size(), [&](uint32_t field, std::string_view value) {
        ByteReader in(value);
        recording::take_value(in, fields[field].type, 0);
      });
    }
    return true;
  });
}

// No mutation of a packed chunk passes its checksum. So an input that is no whole file is taken for
// the contents of two chunks, with the size of the first in front.
void fuzz_recording(std::string_view bytes) {
  if (bytes.starts_with(recording::signature)) return read_stored_run(bytes);
  ByteReader in(bytes);
  std::string entries;
  recording::put_fact(entries, "possible_cpus", "1");
  entries += recording::take_text(in);
  read_stored_run(recording::file_opening() +
                  recording::packed_chunk(recording::entries_tag, entries) +
                  recording::packed_chunk(recording::firings_tag, in.bytes(in.remaining())));
}

using FileFuzzer = void (*)(std::string_view bytes);
const std::map<std::string, FileFuzzer> file_targets = {
    {"elf", fuzz_elf},
    {"unwind", fuzz_unwinding},
    {"eh_frame", [](std::string_view bytes) { inspect_rows(rows_of_eh_frame(bytes, 1 << 20)); }},
    {"go_table", fuzz_go_table},
    {"demangle", [](std::string_view bytes) { demangle(std::string(bytes).c_str()); }},
    {"perf_data", fuzz_perf_data},
    {"recording", fuzz_recording},
};

}  // namespace
}  // namespace corescope

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace corescope;
  static const FileFuzzer target = file_targets.at(getenv("CORESCOPE_FUZZ"));
  unsetenv("DEBUGINFOD_URLS");
  silence_file_warnings();
  try {
    target({data, size});
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
