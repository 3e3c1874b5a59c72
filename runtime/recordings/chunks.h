// The outer layer of a recording: a signature with the version, and then chunks, each compressed
// and checksummed by itself. So a file that is cut anywhere is good up to its last whole chunk, and
// a flight recorder can drop old chunks.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "runtime/recordings/encoding.h"

namespace corescope::recording {

// Its first byte and its line ends show whether a transfer has treated the file as text.
constexpr std::string_view signature = "\211corescope\r\n\032\n";
constexpr uint16_t format_version = 1;
constexpr size_t largest_chunk = size_t{16} << 20;  // when unpacked

// A reader skips an unknown chunk whose tag starts with a small letter, and refuses any other.
constexpr std::string_view entries_tag = "INFO";
constexpr std::string_view firings_tag = "FIRE";

std::string file_opening();
std::string packed_chunk(std::string_view tag, std::string_view content);

// Undoes `packed_chunk`, with no look at the header. Throws Error.
std::string unpacked_content(std::string_view chunk);

struct Chunk {
  std::string tag;
  std::string_view content;  // until the next chunk is read
};

class ChunkReader {
 public:
  // Throws Error unless the file is in a version that we read.
  explicit ChunkReader(int file);

  // Nothing at the end of the file, or where it is cut. Throws Error for a damaged chunk.
  std::optional<Chunk> next();

 private:
  std::string read(size_t size);

  int file_;
  uint64_t offset_ = 0;
  std::string content_;  // kept for its memory
};

}  // namespace corescope::recording
