// The LLVM objects behind an Ir. Only the files of this folder include this header, so the rest of
// the code generator compiles without LLVM's large headers.
#pragma once

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <map>
#include <set>
#include <type_traits>
#include <utility>

#include "codegen/ir/ir.h"

namespace corescope {

// What names a target: a string up to LLVM 20, and an llvm::Triple from 21 on.
using TargetTriple = std::remove_cvref_t<decltype(std::declval<llvm::Module>().getTargetTriple())>;

// Ir::load_field calls a function of this name, with the pointer, the offset and the size. The
// Backend replaces each call with a load once the optimiser has run.
constexpr const char* field_load_name = "load_field";
// The same for Ir::forget, most of whose calls then turn out to be needless.
constexpr const char* forget_name = "forget";

struct Ir::State {
  llvm::LLVMContext context;
  llvm::Module module{"corescope", context};
  llvm::IRBuilder<> builder{context};
  llvm::DIBuilder debug{module};
  llvm::DICompileUnit* unit = nullptr;
  std::map<const corescope::Source*, llvm::DIFile*> files;
  std::set<Block> rare_blocks;
  Span place;

  llvm::Function* function() const { return builder.GetInsertBlock()->getParent(); }
  llvm::Value* get(Reg reg) { return reg.value ? reg.value : builder.getInt64(reg.number); }
  llvm::Value* integer(Reg reg) { return builder.CreatePtrToInt(get(reg), builder.getInt64Ty()); }
  llvm::Value* pointer(Reg reg) { return builder.CreateIntToPtr(get(reg), builder.getPtrTy()); }
};

}  // namespace corescope
