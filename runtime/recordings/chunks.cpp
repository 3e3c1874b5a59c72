#include "runtime/recordings/chunks.h"

#include <fmt/core.h>
#include <unistd.h>
#include <zlib.h>

#include <array>
#include <cstddef>
#include <cstring>

#include "system/base/loadable_modules.h"
#include "system/base/zstd/stream.h"

namespace corescope::recording {
namespace {

// The header has a checksum of its own. Otherwise a damaged size would look like a cut file.
struct ChunkHeader {
  std::array<char, 4> tag;
  uint32_t packed_size;
  uint32_t packed_checksum;
  uint32_t header_checksum;
};

template <typename Plain>
std::string_view bytes_of(const Plain& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

uint32_t checksum(std::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

uint32_t checksum_of_header(const ChunkHeader& header) {
  return checksum(bytes_of(header).substr(0, offsetof(ChunkHeader, header_checksum)));
}

void unpack_into(std::string& content, std::string_view packed) {
  static auto* const start_zstd =
      reinterpret_cast<StartZstd*>(load_module("zstd_stream", "corescope_start_zstd"));
  ZstdStream unpack;
  start_zstd(unpack);
  content.clear();
  const auto keep = [&](std::string_view bytes) {
    if (content.append(bytes).size() > largest_chunk) throw Damaged();
  };
  if (!unpack(packed, keep)) throw Damaged();
}

}  // namespace

std::string file_opening() { return std::string(signature).append(bytes_of(format_version)); }

std::string packed_chunk(std::string_view tag, std::string_view content) {
  static auto* const pack =
      reinterpret_cast<PackZstd*>(load_module("zstd_stream", "corescope_pack_zstd"));
  std::string packed;
  if (!pack(content, packed)) throw std::bad_alloc();
  ChunkHeader header{.packed_size = static_cast<uint32_t>(packed.size()),
                     .packed_checksum = checksum(packed)};
  tag.copy(header.tag.data(), header.tag.size());
  header.header_checksum = checksum_of_header(header);
  return std::string(bytes_of(header)) + packed;
}

std::string unpacked_content(std::string_view chunk) {
  std::string content;
  unpack_into(content, chunk.substr(sizeof(ChunkHeader)));
  return content;
}

ChunkReader::ChunkReader(int file) : file_(file) {
  const std::string opening = read(file_opening().size());
  if (const auto version = ByteReader(opening, signature.size()).read<uint16_t>();
      version != format_version) {
    throw Error(
        fmt::format("it is in version {} of the format, which this release cannot read", version));
  }
}

std::string ChunkReader::read(size_t size) {
  std::string bytes(size, '\0');
  const ssize_t got = pread(file_, bytes.data(), size, static_cast<off_t>(offset_));
  if (got < 0) throw Error(strerror(errno));
  bytes.resize(got);
  offset_ += got;
  return bytes;
}

std::optional<Chunk> ChunkReader::next() {
  const std::string start = read(sizeof(ChunkHeader));
  if (start.size() < sizeof(ChunkHeader)) return std::nullopt;
  const auto header = ByteReader(start).read<ChunkHeader>();
  if (header.header_checksum != checksum_of_header(header) ||
      header.packed_size > 2 * largest_chunk) {
    throw Damaged();
  }
  const std::string packed = read(header.packed_size);
  if (packed.size() < header.packed_size) return std::nullopt;
  if (header.packed_checksum != checksum(packed)) throw Damaged();
  unpack_into(content_, packed);
  return Chunk{{header.tag.begin(), header.tag.end()}, content_};
}

}  // namespace corescope::recording
