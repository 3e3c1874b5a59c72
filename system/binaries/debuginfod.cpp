#include "system/binaries/debuginfod.h"

#include <fmt/core.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <map>

#include "system/base/child_process.h"
#include "system/base/diagnostics.h"
#include "system/base/loadable_modules.h"
#include "system/binaries/file_warnings.h"

namespace corescope {
namespace {

std::string download_in_child(const std::string& build_id) {
  // A run blocks Ctrl-C to handle it in its own time, but it must end a slow download at once.
  sigset_t none{};
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  // The library would wait 90 seconds for a silent server, and try it twice more.
  setenv("DEBUGINFOD_TIMEOUT", "10", 0);
  setenv("DEBUGINFOD_RETRY_LIMIT", "0", 0);
  std::string path;
  const int error = reinterpret_cast<DownloadDebugFile*>(
      load_module("debuginfod", "corescope_download"))(build_id, path);
  if (error != 0 && error != ENOENT) throw Error(strerror(error));
  return path;
}

}  // namespace

std::string download_debug_file(const std::string& build_id) {
  static std::map<std::string, std::string> answers;
  // A profile can touch hundreds of files, and each would wait for a dead server again.
  static bool has_failed = false;
  const char* servers = getenv("DEBUGINFOD_URLS");
  if (build_id.empty() || servers == nullptr || servers[strspn(servers, " ")] == '\0') return "";
  const auto [answer, is_new] = answers.try_emplace(build_id);
  if (!is_new || has_failed) return answer->second;
  try {
    answer->second = run_in_child("the download", [&] { return download_in_child(build_id); });
  } catch (const Error& error) {
    has_failed = true;
    warn_about_file(fmt::format("cannot get debug files from debuginfod: {}", error.what()),
                    "this run will not ask again; check or unset DEBUGINFOD_URLS");
  }
  return answer->second;
}

}  // namespace corescope
