#include "runtime/output/viewer_files.h"

#include <fmt/core.h>

#include <stdexcept>

namespace corescope {

std::string viewer_element(std::string_view path) {
  for (const ViewerFile& file : viewer_files()) {
    if (file.path != path) continue;
    std::string text(file.text);
    // Code such as `a[b[0]]>1` would end the CDATA section, so a new one starts in its middle.
    constexpr std::string_view section_end = "]]>", split_end = "]]]]><![CDATA[>";
    for (size_t at = text.find(section_end); at != std::string::npos;
         at = text.find(section_end, at + split_end.size())) {
      text.replace(at, section_end.size(), split_end);
    }
    return fmt::format("<{0}><![CDATA[\n{1}]]></{0}>\n", path.ends_with(".js") ? "script" : "style",
                       text);
  }
  throw std::logic_error(fmt::format("{} was not embedded", path));
}

}  // namespace corescope
