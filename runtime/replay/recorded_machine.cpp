// What a recording says about the machine on which it was made.
#include "runtime/replay/recording.h"
#include "system/arch/processor.h"
#include "system/base/text.h"

namespace corescope {
namespace {

// For a file that does not name its processor. The kernel's symbols usually give it away.
std::string guess_processor(const std::string& kallsyms) {
  for (const Processor* processor : all_processors) {
    if (kallsyms.find(processor->symbol_prefix) != std::string::npos)
      return std::string(processor->name);
  }
  return "unknown";
}

}  // namespace

const Machine& Recording::machine() {
  if (!machine_) {
    const std::vector<std::string> uname = split(file_->uname(), ' ');
    const bool has_uname = uname.size() >= 4;
    machine_ = {.release = has_uname ? uname[uname.size() - 2] : "",
                .processor = has_uname ? uname.back() : guess_processor(kallsyms_),
                .page_size = file_->page_size(),
                .long_size = file_->long_size() == 4 ? 4U : 8U};
  }
  return *machine_;
}

uint64_t Recording::cgroup_id(const std::string& path) {
  throw Error("a recording does not say which id the cgroup " + path + " had",
              "write the id as a number; `stat -c %i PATH` prints it on the recorded machine");
}

}  // namespace corescope
