// A question is an address. An answer is one packet: the number of frames, and for each its line,
// its function and its file.
#include "system/binaries/source_lines.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "system/base/byte_reader.h"
#include "system/base/loadable_modules.h"
#include "system/binaries/debug_files.h"
#include "system/binaries/file_warnings.h"
#include "system/binaries/modules/modules.h"

namespace corescope {
namespace {

constexpr size_t largest_source_answer = 65536;
constexpr size_t longest_source_text = 4096;
constexpr timeval patience_for_dwarf = {.tv_sec = 30};

// If the frames do not all fit, the innermost are left out.
std::string encode_source_frames(const std::vector<SourceFrame>& frames) {
  std::string packet;
  uint8_t count = 0;
  for (auto frame = frames.rbegin(); frame != frames.rend() && count < UINT8_MAX; ++frame) {
    const std::string one =
        std::string(reinterpret_cast<const char*>(&frame->line), sizeof frame->line) +
        frame->function.substr(0, longest_source_text) + '\0' +
        frame->file.substr(0, longest_source_text) + '\0';
    if (packet.size() + one.size() >= largest_source_answer) break;
    packet.insert(0, one);
    ++count;
  }
  return static_cast<char>(count) + packet;
}

std::vector<SourceFrame> decode_source_frames(std::string_view packet) {
  ByteReader reader(packet);
  std::vector<SourceFrame> frames(reader.read<uint8_t>());
  for (SourceFrame& frame : frames) {
    frame.line = reader.read<uint32_t>();
    frame.function = reader.c_string();
    frame.file = reader.c_string();
  }
  return frames;
}

// The child keeps only its socket and its files, as descriptors 0, 1 and 2. A copy of any other
// would keep a probe attached, or a pipe open.
void answer_about_source_lines(int socket, const std::string& path, const std::string& supplement) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  signal(SIGINT, SIG_IGN);  // stacks are printed after Ctrl-C
  limit_this_child(uint64_t{8} << 30, 0);
  dup2(socket, 0);
  dup2(open_regular_file(path).release(), 1);
  close(2);
  dup2(open_regular_file(supplement).release(), 2);
  close_range(3, UINT32_MAX, 0);
  FindSourceFrames find;
  reinterpret_cast<OpenSourceLines*>(load_module("source_lines", "corescope_open_source_lines"))(
      1, supplement.empty() ? -1 : 2, find);
  for (uint64_t address = 0; find && recv(0, &address, sizeof address, 0) == sizeof address;) {
    const std::string packet = encode_source_frames(find(address));
    send(0, packet.data(), packet.size(), MSG_NOSIGNAL);
  }
}

}  // namespace

SourceLines::SourceLines(const ElfFile& binary) : name_(binary.name()) {
  const DebugFile dwarf = find_dwarf_file(binary);
  if (dwarf.empty()) return;
  const DebugFile supplement = find_supplementary_file(dwarf.open());
  std::array<int, 2> ends = {-1, -1};
  socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data());
  socket_ = Descriptor(ends[0]);
  const Descriptor theirs(ends[1]);
  setsockopt(socket_.get(), SOL_SOCKET, SO_RCVTIMEO, &patience_for_dwarf, sizeof(timeval));
  reader_ = socket_ ? fork() : -1;
  if (reader_ < 0) {
    warn_about_file(fmt::format("cannot start the reader of DWARF: {}", strerror(errno)));
  }
  if (reader_ != 0) return;
  try {
    answer_about_source_lines(theirs.get(), dwarf.path(), supplement.path());
  } catch (const std::exception&) {
    _exit(1);
  }
  _exit(0);
}

SourceLines::~SourceLines() { stop_reader(); }

void SourceLines::stop_reader() {
  if (reader_ < 0) return;
  kill(reader_, SIGKILL);
  waitpid(std::exchange(reader_, -1), nullptr, 0);
}

const std::vector<SourceFrame>& SourceLines::at(uint64_t address) {
  const auto [answer, is_new] = answers_.try_emplace(address);
  if (!is_new || reader_ < 0) return answer->second;
  std::string packet(largest_source_answer, '\0');
  send(socket_.get(), &address, sizeof address, MSG_NOSIGNAL);
  const ssize_t size = TEMP_FAILURE_RETRY(recv(socket_.get(), packet.data(), packet.size(), 0));
  if (size > 0) {
    answer->second = decode_source_frames(std::string_view(packet).substr(0, size));
  } else {
    stop_reader();
    warn_about_file(fmt::format(
        "the frames of {} get no source lines: its DWARF is damaged, or too large to read", name_));
  }
  return answer->second;
}

}  // namespace corescope
