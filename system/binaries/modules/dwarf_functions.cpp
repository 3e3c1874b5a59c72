// The result and the variables of functions: their types, and where a probe finds them.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "system/base/loadable_modules.h"
#include "system/binaries/modules/dwarf_convention.h"
#include "system/binaries/modules/dwarf_exports.h"
#include "system/binaries/modules/modules.h"

namespace corescope {
namespace {

bool is_c_family(const Die& unit) {
  constexpr int c_plus_plus_17 = 0x2a;
  constexpr int c17 = 0x2c;
  const int language = dwarf_srclang(unit.get());
  constexpr std::array languages = {DW_LANG_C89,
                                    DW_LANG_C,
                                    DW_LANG_C99,
                                    DW_LANG_C11,
                                    DW_LANG_C_plus_plus,
                                    DW_LANG_C_plus_plus_03,
                                    DW_LANG_C_plus_plus_11,
                                    DW_LANG_C_plus_plus_14};
  return std::ranges::count(languages, language) != 0 ||
         (language >= c_plus_plus_17 && language <= c17);
}

// Go lists a function's results among its parameters.
bool is_go_result(const Die& parameter) {
  Dwarf_Attribute attribute{};
  bool is_result = false;
  dwarf_formflag(dwarf_attr_integrate(parameter.get(), DW_AT_variable_parameter, &attribute),
                 &is_result);
  return is_result;
}

class FunctionDescriber {
 public:
  FunctionDescriber(DwarfTypes& types, const CallFrames& frames, const Die& function,
                    uint64_t address)
      : types_(types), frames_(frames), function_(function), address_(address) {}

  std::string at_entry(bool follows_convention) {
    CallingConvention convention(types_, function_);
    if (!follows_convention) convention.give_up();
    std::string rows = heading();
    for (const Die& child : function_.children()) {
      const bool is_pack = child.tag() == DW_TAG_GNU_formal_parameter_pack;
      for (const Die& parameter : is_pack ? child.children() : std::vector{child}) {
        if (parameter.tag() != DW_TAG_formal_parameter || is_go_result(parameter)) continue;
        const std::optional<Location> location = convention.next(parameter);
        rows += row(
            parameter,
            location ? *location : stated_location(parameter, function_, address_, true, frames_));
      }
    }
    return rows;
  }

  std::string inside() {
    std::vector<Die> visible;
    for (const Die& scope : scopes_at(function_, address_)) {
      if (scope.tag() == DW_TAG_inlined_subroutine) visible.clear();
      for (const Die& child : scope.children()) {
        if (child.tag() != DW_TAG_formal_parameter && child.tag() != DW_TAG_variable) continue;
        if (child.has(DW_AT_declaration)) continue;
        std::erase_if(visible, [&](const Die& outer) {
          return std::string_view(outer.name()) == child.name();
        });
        visible.push_back(child);
      }
    }
    std::string rows = heading();
    for (const Die& variable : visible) {
      rows += row(variable, stated_location(variable, function_, address_, false, frames_));
    }
    return rows;
  }

 private:
  std::string heading() {
    const std::vector<Die> children = function_.children();
    const auto go_result = std::ranges::find_if(children, is_go_result);
    const Die& typed = go_result != children.end() ? *go_result : function_;
    return fmt::format("{}\t{}\n", address_, types_.id_of(typed.type()));
  }

  std::string row(const Die& variable, const Location& location) {
    const std::string_view name = variable.name();
    if (name.empty() || !fits_in_row(name)) return "";
    return fmt::format("{}\t{}\t{}\t{}\t{}\n", address_, types_.id_of(variable.type()), name,
                       location.operand, location.problem);
  }

  DwarfTypes& types_;
  const CallFrames& frames_;
  const Die& function_;
  uint64_t address_;
};

}  // namespace

CORESCOPE_EXPORT void corescope_read_functions(const DwarfPaths& paths,
                                               const std::map<uint64_t, FunctionPoint>& points,
                                               std::string& reply) {
  Dwarf* dwarf = open_dwarf(paths);
  DwarfTypes types(dwarf);
  const CallFrames frames(paths.binary, dwarf);
  std::map<uint64_t, FunctionPoint> left = points;
  const auto holds_one = [&](const AddressSpan& range) {
    return left.lower_bound(range.first) != left.lower_bound(range.second);
  };
  std::string rows;
  for (const Die& unit : units_of(dwarf)) {
    if (dwarf_srclang(unit.get()) == DW_LANG_Mips_Assembler) continue;
    if (std::ranges::none_of(unit.ranges(), holds_one)) continue;
    for (const Die& function : functions_of(unit)) {
      for (const auto& [start, end] : function.ranges()) {
        // A function that the linker has dropped seems to lie at address 0.
        for (auto point = left.lower_bound(start);
             start != 0 && point != left.end() && point->first < end; point = left.erase(point)) {
          const auto [address, kind] = *point;
          FunctionDescriber describer(types, frames, function, address);
          if (address == function.entry()) {
            rows += describer.at_entry(kind != FunctionPoint::entry_of_clone && is_c_family(unit));
          } else if (kind == FunctionPoint::inside) {
            rows += describer.inside();
          }
        }
      }
    }
  }
  reply = ModuleReply::encode(rows, types.finish());
}

CORESCOPE_EXPORT void corescope_find_type(const DwarfPaths& paths, const std::string& name,
                                          std::string& reply) {
  DwarfTypes types(open_dwarf(paths));
  const std::optional<Die> type = types.find(name);
  const std::string rows = type ? fmt::format("{}\n", types.id_of(type)) : "";
  reply = ModuleReply::encode(rows, types.finish());
}

}  // namespace corescope
