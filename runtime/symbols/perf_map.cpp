#include "runtime/symbols/perf_map.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <cstring>

#include "system/base/clock.h"
#include "system/base/files.h"
#include "system/base/numbers.h"
#include "system/base/text.h"

namespace corescope {
namespace {

constexpr uint64_t largest_map = uint64_t{128} << 20;
constexpr size_t most_entries = size_t{4} << 20;
constexpr size_t longest_line = 4096;
constexpr size_t compared_bytes = 256;

bool was_only_appended_to(const Descriptor& file, uint64_t size, const PerfMap::Contents& known) {
  std::string now(known.last_bytes.size(), '\0');
  return size > known.size &&
         pread(file.get(), now.data(), now.size(), known.consumed - now.size()) >= 0 &&
         now == known.last_bytes;
}

}  // namespace

PerfMap::PerfMap(uint32_t pid, uint32_t parent) : inner_pid_(pid) {
  const std::string status = read_file(fmt::format("/proc/{}/status", pid)).value_or("");
  for (const std::string& line : split(status, '\n')) {
    const uint32_t last = leading_number<uint32_t>(&line[line.rfind('\t') + 1]).value_or(0);
    if (line.starts_with("NStgid:")) inner_pid_ = last;
    if (line.starts_with("Uid:")) owner_ = last;  // the one that its files get
  }
  for (const std::string& root : likely_roots(pid, parent)) {
    Descriptor folder = find_in_root(root, "/tmp");
    struct stat ours{};
    struct stat theirs{};
    const bool is_ours = stat("/tmp", &ours) == 0 && fstat(folder.get(), &theirs) == 0 &&
                         ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino;
    if (!folder && !find_in_root("", root)) continue;  // that process has ended
    if (!is_ours) folder_.emplace(std::move(folder));
    break;
  }
}

void PerfMap::set_lifetime(uint64_t start, uint64_t end) {
  if (start != 0) start_ = start;
  if (end != 0) end_ = end;
}

// CLOCK_MONOTONIC stands still in a suspend, so each bound is converted in the way that widens it.
bool PerfMap::is_in_lifetime(uint64_t modified) const {
  // A file's time is that of the last timer tick, and some file systems keep whole seconds.
  const uint64_t slack = modified % second == 0 ? 2 * second : 20 * millisecond;
  const uint64_t today = now(CLOCK_REALTIME);
  return (start_ == 0 || modified + slack >= today - now(CLOCK_BOOTTIME) + start_) &&
         (end_ == 0 || modified <= today - now(CLOCK_MONOTONIC) + end_);
}

const SymbolTable::Entry* PerfMap::Contents::find(uint64_t address, bool& is_doubtful) const {
  constexpr ptrdiff_t most_overlapping = 256;
  const SymbolTable::Entry* last = table.preceding(address);
  if (last == nullptr) return nullptr;
  const SymbolTable::Entry* latest = nullptr;
  for (const SymbolTable::Entry* entry =
           last - std::min(last - table.entries.data(), most_overlapping);
       entry <= last; ++entry) {
    if (address - entry->address >= entry->size) continue;
    is_doubtful |= latest != nullptr && strcmp(table.name(*latest), table.name(*entry)) != 0;
    if (latest == nullptr || entry->rank > latest->rank) latest = entry;
  }
  return latest;
}

void PerfMap::read(Contents& contents) const {
  // Anyone can write to /tmp, so a link must not lead us to another file, and the file must be the
  // process's own.
  const std::string path =
      fmt::format("{}/perf-{}.map", folder_ ? folder_->path() : "/tmp", inner_pid_);
  const Descriptor place(open(path.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC));
  struct stat status{};
  if (!place || fstat(place.get(), &status) != 0 || !S_ISREG(status.st_mode)) return;
  if (status.st_nlink != 1 || (status.st_uid != 0 && status.st_uid != owner_)) return;
  const uint64_t size = std::min<uint64_t>(status.st_size, largest_map);
  const int64_t modified = status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec;
  if (!is_in_lifetime(modified)) return;
  SymbolTable& table = contents.table;
  uint64_t& consumed = contents.consumed;
  const bool is_full = contents.size == largest_map || table.entries.size() >= most_entries;
  if (is_full || (size == contents.size && modified == contents.modified)) return;

  const Descriptor file = open_regular_file(path_through(place));
  if (!was_only_appended_to(file, size, contents)) contents = {};
  contents.size = size;
  contents.modified = modified;
  std::string chunk(size_t{1} << 16, '\0');
  while (consumed < size && table.entries.size() < most_entries) {
    const ssize_t count = pread(file.get(), chunk.data(), chunk.size(), consumed);
    if (count <= 0) break;
    const std::string_view text(chunk.data(), count);
    const size_t whole = text.rfind('\n') + 1;
    if (whole == 0 && text.size() < chunk.size()) break;  // a line that is still being written
    const std::string_view taken = whole == 0 ? text : text.substr(0, whole);
    consumed += taken.size();
    contents.last_bytes = taken.substr(taken.size() - std::min(taken.size(), compared_bytes));
    for (std::string& line : split(text.substr(0, whole), '\n')) {
      if (line.ends_with('\r')) line.pop_back();
      SymbolTable::Entry entry{.rank = static_cast<uint32_t>(table.entries.size())};
      // "ADDRESS SIZE NAME"
      std::string_view rest = line;
      const auto skip_spaces = [&] {
        rest.remove_prefix(std::min(rest.find_first_not_of(" \t"), rest.size()));
      };
      skip_spaces();
      entry.address = take_number<uint64_t>(rest, 16).value_or(0);
      skip_spaces();
      entry.size = take_number<uint32_t>(rest, 16).value_or(0);
      skip_spaces();
      if (entry.size == 0) continue;
      entry.name = table.add_name(rest.substr(0, longest_line));
      table.entries.push_back(entry);
    }
  }
  table.sort();
}

}  // namespace corescope
