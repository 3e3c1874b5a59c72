#include "runtime/symbols/perf_map.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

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

PerfMap::PerfMap(uint32_t pid) : inner_pid_(pid) {
  const std::string status = read_file(fmt::format("/proc/{}/status", pid)).value_or("");
  for (const std::string& line : split(status, '\n')) {
    const uint32_t last = leading_number<uint32_t>(&line[line.rfind('\t') + 1]).value_or(0);
    if (line.starts_with("NStgid:")) inner_pid_ = last;
    if (line.starts_with("Uid:")) owner_ = last;  // the one that its files get
  }
  const std::string folder = fmt::format("/proc/{}/root/tmp", pid);
  struct stat ours{};
  struct stat theirs{};
  if (stat("/tmp", &ours) == 0 && lstat(folder.c_str(), &theirs) == 0 && S_ISDIR(theirs.st_mode) &&
      (ours.st_dev != theirs.st_dev || ours.st_ino != theirs.st_ino)) {
    folder_.emplace(folder);
  }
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
  SymbolTable& table = contents.table;
  uint64_t& consumed = contents.consumed;
  const bool is_full = contents.size == largest_map || table.entries.size() >= most_entries;
  if (is_full || (size == contents.size && modified == contents.modified)) return;

  const Descriptor file = open_regular_file(fmt::format("/proc/self/fd/{}", place.get()));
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
      // Code is often replaced in place, so the later line wins.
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
