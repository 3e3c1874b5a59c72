#include "runtime/symbols/jit_advice.h"

#include <fmt/core.h>

#include <string_view>

#include "system/binaries/file_warnings.h"

namespace corescope {

JitRuntime recognise_jit_runtime(const std::vector<std::string>& mapped_paths) {
  for (const std::string_view whole : mapped_paths) {
    const std::string_view path = whole.substr(0, whole.rfind(" (deleted)"));
    const std::string_view name = path.substr(path.rfind('/') + 1);
    if (name == "libjvm.so") return JitRuntime::java;
    if (name == "node" || name == "nodejs" || name.starts_with("libnode.so")) {
      return JitRuntime::node;
    }
  }
  return JitRuntime::unknown;
}

void advise_on_jit_code(JitRuntime runtime, uint32_t pid) {
  switch (runtime) {
    case JitRuntime::node:
      return warn_about_file(
          "some of Node.js's functions have no names in the stacks",
          "start it as `node --perf-basic-prof --interpreted-frames-native-stack`, or put those "
          "flags in NODE_OPTIONS");
    case JitRuntime::java:
      return warn_about_file(
          "some of Java's stacks have bare addresses, or are incomplete",
          fmt::format("start it as `java -XX:+PreserveFramePointer`, and run `jcmd {} "
                      "Compiler.perfmap` just before the run ends; if the program ends by itself, "
                      "start it as `java -XX:+PreserveFramePointer -XX:+UnlockDiagnosticVMOptions "
                      "-XX:+DumpPerfMapAtExit`",
                      pid));
    case JitRuntime::unknown:
      return warn_about_file(
          "some addresses have no names: their code is in no file and in no perf map",
          "have the JIT compiler write /tmp/perf-PID.map");
  }
}

}  // namespace corescope
