// Packs and unpacks zstd. libzstd is linked into a module, so only the runs that meet such data
// load it.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace corescope {

// Unpacks the next piece of a stream, and passes on what comes out. False if the stream is damaged.
using ZstdStream =
    std::function<bool(std::string_view packed, const std::function<void(std::string_view)>& take)>;

// "corescope_start_zstd" in the module zstd_stream.
using StartZstd = void(ZstdStream& stream);

// "corescope_pack_zstd" in the same module. It makes one whole frame, and fails only without
// memory.
using PackZstd = bool(std::string_view content, std::string& packed);

}  // namespace corescope
