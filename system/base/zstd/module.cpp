#include <zstd.h>

#include <memory>
#include <string>

#include "system/base/loadable_modules.h"
#include "system/base/zstd/stream.h"

namespace corescope {

CORESCOPE_EXPORT void corescope_start_zstd(ZstdStream& stream) {
  stream = [state = std::shared_ptr<ZSTD_DCtx>(ZSTD_createDCtx(), ZSTD_freeDCtx)](
               std::string_view packed, const std::function<void(std::string_view)>& take) {
    std::string buffer(ZSTD_DStreamOutSize(), '\0');
    ZSTD_inBuffer input{packed.data(), packed.size(), 0};
    for (bool is_full = false; is_full || input.pos < input.size;) {
      ZSTD_outBuffer output{buffer.data(), buffer.size(), 0};
      if (ZSTD_isError(ZSTD_decompressStream(state.get(), &output, &input)) != 0) return false;
      take(std::string_view(buffer).substr(0, output.pos));
      is_full = output.pos == output.size;
    }
    return true;
  };
}

CORESCOPE_EXPORT bool corescope_pack_zstd(std::string_view content, std::string& packed) {
  constexpr int level = 1;  // a recorder takes its time from the traced machine
  static const std::shared_ptr<ZSTD_CCtx> state(ZSTD_createCCtx(), ZSTD_freeCCtx);
  if (!state) return false;
  packed.resize(ZSTD_compressBound(content.size()));
  const size_t size = ZSTD_compressCCtx(state.get(), packed.data(), packed.size(), content.data(),
                                        content.size(), level);
  if (ZSTD_isError(size) != 0) return false;
  packed.resize(size);
  return true;
}

}  // namespace corescope
