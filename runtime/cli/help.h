// The texts of --help, --reference, --tools, --version and --info.
#pragma once

#include <optional>

#include "frontend/driver/script_options.h"
#include "frontend/probes/providers.h"
#include "frontend/syntax/ast.h"
#include "system/kernel/kernel.h"

namespace corescope {

std::string general_usage();
std::string general_help();

std::string script_usage(const Ast& ast, const std::vector<ScriptOption>& options);
std::string script_help(const Ast& ast, const std::vector<ScriptOption>& options);

// The help for a function, a keyword, a kind of probe or a setting. It gives nothing if there is
// none of that name.
std::optional<std::string> topic_help(const std::string& name);
std::vector<std::string> topic_names();
// All the topics as one Markdown page, which is docs/reference.md.
std::string reference();

std::vector<ListedProbe> library_events();  // those of stdlib/, for -l
std::string list_tools();
std::string version();
std::string machine_info(Kernel& kernel);

}  // namespace corescope
