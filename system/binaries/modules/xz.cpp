// Unpacks MiniDebugInfo. It is a module so that only the runs that meet such a file load liblzma.
#include <lzma.h>

#include <array>
#include <cstdint>

#include "system/base/loadable_modules.h"
#include "system/base/owned.h"

namespace corescope {

// False if `packed` is damaged, or holds more than `limit` bytes.
CORESCOPE_EXPORT bool corescope_unpack_xz(std::string_view packed, size_t limit,
                                          std::string& unpacked) {
  lzma_stream stream{};
  const Owned<lzma_stream, lzma_end> owner(&stream);
  stream.next_in = reinterpret_cast<const uint8_t*>(packed.data());
  stream.avail_in = packed.size();
  std::array<uint8_t, 65536> chunk{};
  lzma_ret result = lzma_stream_decoder(&stream, limit, 0);
  while (result == LZMA_OK && unpacked.size() <= limit) {
    stream.next_out = chunk.data();
    stream.avail_out = chunk.size();
    result = lzma_code(&stream, LZMA_FINISH);
    unpacked.append(reinterpret_cast<const char*>(chunk.data()), chunk.size() - stream.avail_out);
  }
  return result == LZMA_STREAM_END;
}

}  // namespace corescope
