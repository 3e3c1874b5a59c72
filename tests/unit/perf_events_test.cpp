#include "system/kernel/perf_events.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "system/kernel/event_placement.h"

namespace corescope {
namespace {

TEST(PerfEvents, SampledHardwareIsPinned) {
  EXPECT_TRUE(attributes_of({.type = PERF_TYPE_HARDWARE, .period = 1000}).pinned);
  EXPECT_FALSE(attributes_of({.type = PERF_TYPE_SOFTWARE, .period = 1000}).pinned);
}

TEST(PerfEvents, TheModifiersOfLibpfmAreKept) {
  setenv("LIBPFM_ENCODE_INACTIVE", "1", 1);  // so that it knows a processor that is not this one
  const PerfEvent user = find_event("snb::INST_RETIRED:ANY_P:u:c=1").value_or(PerfEvent());
  EXPECT_TRUE(user.exclude_kernel && !user.exclude_user);
  const PerfEvent both = find_event("snb::INST_RETIRED:ANY_P:u:c=1:k").value_or(user);
  EXPECT_FALSE(both.exclude_kernel || both.exclude_user);
  EXPECT_TRUE(find_event("cycles:k").value_or(PerfEvent()).exclude_user);
}

// A made-up /sys/bus/event_source/devices.
class EventSources : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(mkdtemp(folder_.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  void add(const std::string& name, uint32_t type, const std::string& file, const char* cpus) {
    const std::filesystem::path source = std::filesystem::path(folder_) / name;
    std::filesystem::create_directory(source);
    std::ofstream(source / "type") << type << '\n';
    std::ofstream(source / file) << cpus << '\n';
  }
  EventPlacement place(const PerfEvent& event) const { return EventPlacement(event, folder_); }

 private:
  std::string folder_ = testing::TempDir() + "sources-XXXXXX";
};

using Cpus = std::vector<uint32_t>;

uint64_t config_on(const EventPlacement& placement, uint32_t cpu) {
  return placement.on(cpu).value_or(PerfEvent()).config;
}

TEST_F(EventSources, AGenericEventNamesEachKindOfIntelCore) {
  add("cpu_core", PERF_TYPE_RAW, "cpus", "0-1");
  add("cpu_atom", 10, "cpus", "2");
  add("power", 11, "cpumask", "0");
  const EventPlacement instructions = place({PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS});
  EXPECT_EQ(config_on(instructions, 0), 0x4'0000'0001U);
  EXPECT_EQ(config_on(instructions, 2), 0xa'0000'0001U);
  EXPECT_EQ(config_on(place({PERF_TYPE_HW_CACHE, 0x10002}), 2), 0xa'0001'0002U);

  add("cpu_atom", 10, "cpus", "2-3");  // CPU 3 has come online
  EXPECT_EQ(config_on(instructions, 3), 0xa'0000'0001U);
}

TEST_F(EventSources, AGenericEventStaysAsItIsOnArm) {
  add("armv8_cortex_a53", 8, "cpus", "0-1");
  add("armv8_cortex_a72", 9, "cpus", "2-3");
  EXPECT_EQ(config_on(place({PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS}), 3), 1U);
}

TEST_F(EventSources, AnEventOfOneSourceStaysOnItsCpus) {
  add("cpu_core", PERF_TYPE_RAW, "cpus", "0-1");
  add("cpu_atom", 10, "cpus", "2-3");
  add("power", 11, "cpumask", "0,2");
  const Cpus all{0, 1, 2, 3};
  EXPECT_EQ(place({PERF_TYPE_RAW, 0x3c}).among(all), Cpus({0, 1}));
  EXPECT_EQ(place({10, 0x3c}).among(all), Cpus({2, 3}));
  EXPECT_EQ(place({11, 2}).among(all), Cpus({0, 2}));
  EXPECT_EQ(place({PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK}).among(all), all);
}

}  // namespace
}  // namespace corescope
