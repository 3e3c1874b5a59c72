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

}  // namespace corescope
