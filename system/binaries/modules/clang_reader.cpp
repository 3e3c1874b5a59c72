// Reads a script's C with libclang. The C is parsed again for as long as its errors name a kernel
// header, type or constant that something can stand in for. After it come two variables for each
// wanted name that is a macro: one holds its text, and the other its value.
#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>

#include "system/base/loadable_modules.h"
#include "system/binaries/modules/clang_types.h"
#include "system/binaries/modules/kernel_headers.h"
#include "system/binaries/modules/modules.h"

namespace corescope {
namespace {

using Macros = std::map<std::string, std::string>;
using Unit = Owned<CXTranslationUnitImpl, clang_disposeTranslationUnit>;

constexpr const char* main_file = "/corescope/script.c";
constexpr std::string_view empty_headers = "/corescope/include";
constexpr std::string_view text_prefix = "corescope_text_";
constexpr std::string_view value_prefix = "corescope_value_";

struct Problem {
  std::string message;
  CXSourceLocation location;

  // What the message puts in quotes.
  std::string subject() const {
    const size_t start = message.find('\'') + 1;
    return start == 0 ? "" : message.substr(start, message.find('\'', start) - start);
  }
  bool is_missing_file() const { return message.ends_with("file not found"); }
};

bool is_identifier(const std::string& name) {
  return !name.empty() && std::ranges::all_of(name, [](char c) { return isalnum(c) || c == '_'; });
}

std::string macro_variables(const std::set<std::string>& wanted) {
  std::string texts =
      "\n#define CORESCOPE_QUOTE(...) #__VA_ARGS__\n"
      "#define CORESCOPE_TEXT(...) CORESCOPE_QUOTE(__VA_ARGS__)\n";
  std::string values;  // last, since a macro that is no expression can derail the parser
  for (const std::string& name : wanted) {
    if (!is_identifier(name)) continue;
    texts += fmt::format("#ifdef {0}\nconst char* {1}{0} = CORESCOPE_TEXT({0});\n#endif\n", name,
                         text_prefix);
    values +=
        fmt::format("#ifdef {0}\nconst __auto_type {1}{0} = ({0});\n#endif\n", name, value_prefix);
  }
  return texts + values;
}

Macros read_macros(CXTranslationUnit unit) {
  Macros macros;
  visit_children(clang_getTranslationUnitCursor(unit), [&](CXCursor cursor) {
    if (cursor.kind != CXCursor_VarDecl) return;
    const std::string name = name_of(cursor);
    if (!name.starts_with("corescope_")) return;
    const Owned<void, clang_EvalResult_dispose> result(clang_Cursor_Evaluate(cursor));
    const CXEvalResultKind kind = result ? clang_EvalResult_getKind(result.get()) : CXEval_Other;
    if (name.starts_with(text_prefix) && kind == CXEval_StrLiteral) {
      std::string text = clang_EvalResult_getAsStr(result.get());
      std::ranges::replace(text, '\t', ' ');
      // A macro with parameters is left unexpanded.
      if (!text.empty() && text != name.substr(text_prefix.size())) {
        macros[name.substr(text_prefix.size())] = text;
      }
    } else if (name.starts_with(value_prefix) && kind == CXEval_Int) {
      macros[name.substr(value_prefix.size())] =
          clang_EvalResult_isUnsignedInt(result.get()) != 0
              ? std::to_string(clang_EvalResult_getAsUnsigned(result.get()))
              : std::to_string(clang_EvalResult_getAsLongLong(result.get()));
    }
  });
  return macros;
}

std::string rows_of(const Macros& macros) {
  std::string rows;
  for (const auto& [name, text] : macros) rows += fmt::format("{}\t{}\n", name, text);
  return rows;
}

class Reader {
 public:
  explicit Reader(const CRequest& request) : wanted_(request.wanted), kernel_(request.kernel) {
    const std::vector<CRequest::Piece>& text = request.pieces;
    for (const std::string& file : request.include_files) {
      code_ += fmt::format("#include \"{}\"\n", file);
    }
    for (const CRequest::Piece& piece : text) {
      pieces_.emplace_back(code_.size(), piece.span);
      code_ += piece.text + "\n";
    }
    for (const std::string& folder : request.include_folders) folders_.push_back("-I" + folder);
    if (!text.empty() && text[0].span.source != nullptr) {
      const std::string& script = text[0].span.source->name;
      folders_.push_back("-iquote" + script.substr(0, script.rfind('/') + 1) + ".");
    }
    folders_.insert(folders_.end(), {"-iquote.", fmt::format("-idirafter{}", empty_headers)});
    // Annotations, for structs that were pasted from the kernel's source.
    files_[stand_in_file] = "#define __user\n#define __rcu\n#define __percpu\n#define __iomem\n";
  }

  std::string read() {
    Unit unit = parse(code_, folders_);
    for (std::vector<Problem> found; !(found = problems(unit.get())).empty();) {
      if (std::ranges::count_if(found, [&](const Problem& one) { return mend(one); }) == 0) {
        throw explain(unit.get(), found.front());
      }
      unit = parse(code_, folders_);
    }
    Macros macros = read_macros(unit.get());
    const std::string help = add_kernel_macros(unit.get(), macros);
    return ModuleReply::encode(help + rows_of(macros),
                               types_as_btf(unit.get(), wanted_, kernel_types_.get()));
  }

  // Those of the names that are numbers in the table of usual constants or in a user-space header.
  Macros public_constants(const std::set<std::string>& names) {
    Macros found;
    for (const std::string& name : names) {
      if (const auto value = kernel_constant(name, kernel_.page_size)) {
        found[name] = std::to_string(*value);
      }
    }
    for (const std::string& includes : public_headers_for(names)) {
      if (found.size() == names.size()) break;
      for (const auto& [name, text] : read_macros(parse(includes, {}, names).get())) {
        if (text.find_first_not_of("-0123456789") == std::string::npos) found.emplace(name, text);
      }
    }
    return found;
  }

 private:
  Unit parse(const std::string& code, const std::vector<std::string>& more_arguments) {
    return parse(code, more_arguments, wanted_);
  }

  Unit parse(const std::string& code, const std::vector<std::string>& more_arguments,
             const std::set<std::string>& macro_names) {
    files_[main_file] = code + macro_variables(macro_names);
    std::vector<CXUnsavedFile> files;
    for (const auto& [path, text] : files_) {
      files.push_back({path.c_str(), text.data(), text.size()});
    }
    std::vector<const char*> arguments = {"-xc",
                                          "-std=gnu11",
                                          "-w",
                                          "-ferror-limit=0",
                                          "-fno-spell-checking",
                                          "-Ulinux",
                                          "-Uunix",
                                          "-D_GNU_SOURCE",
                                          "-DBPFTRACE_HAVE_BTF",
                                          "-resource-dir",
                                          CORESCOPE_CLANG_RESOURCES,
                                          "-include",
                                          stand_in_file};
    for (const std::string& argument : more_arguments) arguments.push_back(argument.c_str());
    Unit unit(clang_parseTranslationUnit(
        index_.get(), main_file, arguments.data(), static_cast<int>(arguments.size()), files.data(),
        files.size(),
        CXTranslationUnit_SkipFunctionBodies | CXTranslationUnit_KeepGoing |
            CXTranslationUnit_DetailedPreprocessingRecord));
    if (!unit) throw Error(span_at(0), "Clang crashed on this script's C, or ran out of its 1 GB");
    return unit;
  }

  std::vector<Problem> problems(CXTranslationUnit unit) const {
    std::vector<Problem> found;
    for (unsigned index = 0; index < clang_getNumDiagnostics(unit); ++index) {
      const Owned<void, clang_disposeDiagnostic> diagnostic(clang_getDiagnostic(unit, index));
      if (clang_getDiagnosticSeverity(diagnostic.get()) < CXDiagnostic_Error) continue;
      Problem problem{take(clang_getDiagnosticSpelling(diagnostic.get())),
                      clang_getDiagnosticLocation(diagnostic.get())};
      const Place place(problem.location);
      if (place.path == main_file && place.offset >= code_.size()) continue;
      // The kernel's public headers and the C library's declare some of the same things.
      if (clang_Location_isInSystemHeader(problem.location) != 0 &&
          problem.message.find("redefinition") != std::string::npos) {
        continue;
      }
      found.push_back(std::move(problem));
    }
    return found;
  }

  bool mend(const Problem& problem) {
    const std::string subject = problem.subject();
    if (problem.is_missing_file()) {
      return is_kernel_header(subject) &&
             files_.try_emplace(fmt::format("{}/{}", empty_headers, subject), "\n").second;
    }
    constexpr std::string_view signs[] = {"unknown type name", "incomplete", "undeclared"};
    const auto is_said = [&](auto sign) { return problem.message.find(sign) != std::string::npos; };
    if (std::ranges::none_of(signs, is_said)) return false;
    std::string name = subject.starts_with("const ") ? subject.substr(6) : subject;
    if (!tried_.insert(name).second) return false;
    if (!kernel_types_) kernel_types_ = kernel_.types();
    std::string declaration = stand_in_for(name, kernel_types_.get(), kernel_.page_size);
    if (declaration.empty() && is_identifier(name) && std::ranges::none_of(name, ::islower)) {
      for (const auto& [constant, value] : public_constants({name})) {
        declaration = fmt::format("#define {} ({})\n", constant, value);
      }
    }
    files_[stand_in_file] += declaration;
    return !declaration.empty();
  }

  Error explain(CXTranslationUnit unit, const Problem& problem) const {
    const Place place(problem.location);
    const std::string help = problem.is_missing_file()
                                 ? "name its folder with -I, or install the package that has it "
                                   "(libc6-dev for the C library's headers)"
                                 : "";
    if (place.path == main_file) return Error(span_at(place.offset), problem.message, help);

    struct Search {
      std::string path;
      size_t offset = 0;  // of the script's #include that leads to it
    } search{place.path};
    const auto visit = [](CXFile file, CXSourceLocation* stack, unsigned depth, void* data) {
      auto& wanted = *static_cast<Search*>(data);
      if (depth > 0 && take(clang_getFileName(file)) == wanted.path) {
        wanted.offset = Place(stack[depth - 1]).offset;
      }
    };
    clang_getInclusions(unit, visit, &search);
    return {span_at(search.offset),
            fmt::format("{}:{}: {}", place.path, place.line, problem.message), help};
  }

  // The word at an offset of `code_`.
  Span span_at(size_t offset) const {
    Span span;
    for (const auto& [start, piece] : pieces_) {
      if (start > offset) break;
      size_t end = offset + 1;
      while (end < code_.size() && (isalnum(code_[end]) != 0 || code_[end] == '_')) ++end;
      span = piece;
      span.begin = std::min<size_t>(piece.begin + offset - start, piece.end - 1);
      span.end = std::min<size_t>(piece.begin + end - start, piece.end);
    }
    return span;
  }

  // A header of the same name for programs may exist, and then lacks most of the kernel's macros.
  // Gives the row for CDeclarations::help, if there is one.
  std::string add_kernel_macros(CXTranslationUnit unit, Macros& macros) {
    std::string includes;
    visit_children(clang_getTranslationUnitCursor(unit), [&](CXCursor cursor) {
      if (cursor.kind == CXCursor_InclusionDirective && is_kernel_header(name_of(cursor)) &&
          clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)) == 0) {
        includes += fmt::format("#include <{}>\n", name_of(cursor));
      }
    });
    if (includes.empty()) return "";

    bool may_lack_one = false;
    for (const std::string& name : wanted_) {
      if (macros.contains(name)) continue;
      if (const auto value = kernel_constant(name, kernel_.page_size)) {
        macros[name] = std::to_string(*value);
      } else {
        may_lack_one |= is_identifier(name) && std::ranges::none_of(name, ::islower) &&
                        name != "BEGIN" && name != "END";
      }
    }
    const std::vector<std::string> arguments = kernel_header_arguments(kernel_.release);
    if (arguments.empty()) {
      return fmt::format("if it is a macro of the kernel's headers, install {} or #define it\n",
                         kernel_header_package(kernel_.release));
    }
    if (may_lack_one) {
      files_[stand_in_file].clear();
      for (const auto& [name, text] : read_macros(parse(includes, arguments).get())) {
        // The kernel's small-letter macros, such as `current`, would hide the script's own names.
        if (std::ranges::none_of(name, ::islower)) macros.try_emplace(name, text);
      }
    }
    return "";
  }

  struct Place {
    std::string path;
    unsigned line = 0;
    unsigned offset = 0;

    explicit Place(CXSourceLocation location) {
      CXFile file = nullptr;
      clang_getExpansionLocation(location, &file, &line, nullptr, &offset);
      path = take(clang_getFileName(file));
    }
  };

  const std::set<std::string>& wanted_;
  const KernelForC& kernel_;
  std::shared_ptr<btf> kernel_types_;
  Owned<void, clang_disposeIndex> index_{clang_createIndex(0, 0)};
  std::string code_;
  std::vector<std::pair<size_t, Span>> pieces_;  // by where they start in `code_`
  std::vector<std::string> folders_;
  std::map<std::string, std::string> files_;  // that exist only here
  std::set<std::string> tried_;
};

}  // namespace

CORESCOPE_EXPORT void corescope_read_c(const CRequest& request, std::string& reply) {
  limit_this_child(uint64_t{1} << 30, 60);
  dup2(Descriptor(open("/dev/null", O_WRONLY)).get(),
       STDERR_FILENO);  // where libclang reports a crash at length
  Reader reader(request);
  reply = request.searches_public_headers
              ? ModuleReply::encode(rows_of(reader.public_constants(request.wanted)), "")
              : reader.read();
}

}  // namespace corescope
