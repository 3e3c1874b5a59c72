#include "system/arch/processor.h"

#include <gtest/gtest.h>
#include <sys/syscall.h>

namespace corescope {
namespace {

TEST(Processor, NativeSystemCallsAgreeWithTheCLibrary) {
  const std::vector<std::string> names = system_call_names();
  EXPECT_EQ(names.at(SYS_read), "read");
  EXPECT_EQ(names.at(SYS_getppid), "getppid");
  EXPECT_EQ(names.at(SYS_rseq), "rseq");
  EXPECT_EQ(names.at(SYS_openat2), "openat2");
}

TEST(Processor, EachHasItsOwnSystemCalls) {
  EXPECT_EQ(system_call_names("x86_64").at(63), "uname");
  EXPECT_EQ(system_call_names("aarch64").at(63), "read");
  EXPECT_EQ(system_call_names("aarch64").at(260), "wait4");
  EXPECT_EQ(system_call_names("aarch64").at(400), "");
  EXPECT_EQ(system_call_names("s390x").at(63), "syscall_63");
}

}  // namespace
}  // namespace corescope
