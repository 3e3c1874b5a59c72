#include "frontend/imports/script_files.h"

#include <fmt/core.h>

#include <cstring>
#include <set>

#include "frontend/imports/paths.h"
#include "frontend/syntax/parse.h"
#include "stdlib/stdlib.h"
#include "system/base/files.h"

namespace corescope {
namespace {

Ast parse_library(const LibraryFile& file) {
  Diagnostics diagnostics;
  Ast ast = parse(add_source(fmt::format("stdlib/{}", file.path), std::string(file.text), true),
                  diagnostics);
  if (diagnostics.failed()) throw Error(render(diagnostics.all().front()));
  return ast;
}

class Importer {
 public:
  Importer(ScriptFiles& files, const Invocation& invocation, Diagnostics& diagnostics)
      : files_(files), invocation_(invocation), diagnostics_(diagnostics) {}

  void add(const Ast& file) {
    for (const ast::Import& wanted : file.imports) {
      try {
        follow(wanted);
      } catch (const Error& error) {
        diagnostics_.error(error);
      }
    }
    files_.own.push_back(&file);
  }

 private:
  void follow(const ast::Import& import) {
    if (import.path == "stdlib" || import.path.starts_with("stdlib/")) return;  // always visible
    for (const LibraryFile& file : library_files()) {
      if (file.path != import.path || import.path.find('/') == std::string::npos) continue;
      if (paths_.insert(import.path).second) {
        files_.libraries.push_back(&files_.imported.emplace_back(parse_library(file)));
      }
      return;
    }
    for (const std::string& path : imported_files(import, invocation_)) {
      const std::string real = trusted_path(path, import.span);
      if (!paths_.insert(real).second) continue;
      if (path.ends_with(".c") || path.ends_with(".o")) {
        throw Error(import.span, "an import is a script or a C header, never BPF code in C",
                    "write its functions with `fn`");
      }
      if (path.ends_with(".h")) {
        const ast::CText text = {import.span, fmt::format("#include \"{}\"\n", real)};
        files_.own.push_back(
            &files_.imported.emplace_back(Ast{.source = import.span.source, .c_text = {text}}));
        continue;
      }
      std::optional<std::string> text = read_file(real);
      if (!text)
        throw Error(import.span, fmt::format("cannot import {}: {}", path, strerror(errno)));
      const Ast& file =
          files_.imported.emplace_back(parse(add_source(path, std::move(*text)), diagnostics_));
      if (!diagnostics_.failed()) add(file);
    }
  }

  ScriptFiles& files_;
  const Invocation& invocation_;
  Diagnostics& diagnostics_;
  std::set<std::string> paths_;  // a file is imported only once
};

}  // namespace

const std::vector<Ast>& standard_library() {
  static const std::vector<Ast> library = [] {
    std::vector<Ast> files;
    for (const LibraryFile& file : library_files()) {
      if (file.path.find('/') == std::string_view::npos) files.push_back(parse_library(file));
    }
    return files;
  }();
  return library;
}

ScriptFiles load_files(const Ast& script, const Invocation& invocation, Diagnostics& diagnostics) {
  ScriptFiles files;
  Importer(files, invocation, diagnostics).add(script);
  return files;
}

}  // namespace corescope
