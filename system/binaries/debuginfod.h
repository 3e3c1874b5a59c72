// Debug files from the servers that DEBUGINFOD_URLS names. Without it, the network is never used.
#pragma once

#include <string>

namespace corescope {

// The path of the file in debuginfod's cache, or "" if no server has it. `build_id` is in hex.
std::string download_debug_file(const std::string& build_id);

// "corescope_download" in the module debuginfod, which brings libcurl and so is loaded only by a
// forked child. It gives 0 and sets `path`, or gives an errno.
using DownloadDebugFile = int(const std::string& build_id, std::string& path);

}  // namespace corescope
