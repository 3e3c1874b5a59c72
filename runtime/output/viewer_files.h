// A picture is one self-contained file, so it carries its viewer: the style sheet and the
// JavaScript that make it interactive. Every .css and .js file in a folder of runtime/ is embedded
// at build time, and a printer asks for its own by their paths, such as "profiles/flame_graph.js".
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace corescope {

struct ViewerFile {
  std::string_view path;  // relative to runtime/
  std::string_view text;
};

std::span<const ViewerFile> viewer_files();

// The file as an SVG element: <style> for a .css file, and <script> for a .js file.
std::string viewer_element(std::string_view path);

}  // namespace corescope
