// libdebuginfod asks the servers, and keeps their answers in a cache that GDB and perf share.
#include <elfutils/debuginfod.h>

#include <cerrno>
#include <cstdlib>

#include "system/base/loadable_modules.h"
#include "system/base/owned.h"

namespace corescope {

CORESCOPE_EXPORT int corescope_download(const std::string& build_id, std::string& path) {
  const Owned<debuginfod_client, debuginfod_end> client(debuginfod_begin());
  if (!client) return ENOMEM;
  char* cached = nullptr;
  // A length of 0 says that the id is in hex.
  const Descriptor file(debuginfod_find_debuginfo(
      client.get(), reinterpret_cast<const unsigned char*>(build_id.c_str()), 0, &cached));
  const Owned<char, free> owner(cached);
  if (!file) return -file.get();
  path = cached;
  return 0;
}

}  // namespace corescope
