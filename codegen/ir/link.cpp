// Calls into C code that was compiled to bitcode at build time.
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Linker/Linker.h>

#include "codegen/ir/state.h"
#include "system/base/diagnostics.h"

namespace corescope {
namespace {

// BTF needs only the types, and one line for each function. In our own compile unit, LLVM makes no
// DWARF for the rest. Keeping every line would slow down each start that uses the library.
void adopt_debug_information(llvm::Module& library, llvm::DICompileUnit* unit) {
  llvm::DebugInfoFinder found;
  found.processModule(library);
  for (llvm::DISubprogram* function : found.subprograms()) {
    if (function->isDefinition()) function->replaceUnit(unit);
  }
  for (llvm::Function& function : library) {
    llvm::DISubprogram* described = function.getSubprogram();
    if (function.empty() || described == nullptr) continue;
    auto* start = llvm::DILocation::get(library.getContext(), described->getLine(), 0, described);
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      instruction.dropDbgRecords();
      instruction.setDebugLoc(start);
    }
  }
  library.eraseNamedMetadata(library.getNamedMetadata("llvm.dbg.cu"));
  library.eraseNamedMetadata(library.getModuleFlagsMetadata());
}

}  // namespace

Reg Ir::call_external(const std::string& name, const std::vector<Reg>& pointers) {
  llvm::IRBuilder<>& builder = state_->builder;
  const llvm::SmallVector<llvm::Type*> parameters(pointers.size(), builder.getPtrTy());
  auto* type = llvm::FunctionType::get(builder.getInt64Ty(), parameters, false);
  return call({*this, state_->module.getOrInsertFunction(name, type).getCallee()}, pointers);
}

bool Ir::link_if_called(const std::string& name, std::string_view bitcode) {
  if (state_->module.getFunction(name) == nullptr) return false;
  std::unique_ptr<llvm::Module> library =
      llvm::cantFail(llvm::parseBitcodeFile(llvm::MemoryBufferRef(bitcode, name), state_->context));
  adopt_debug_information(*library, state_->unit);
  for (llvm::Function& function : *library) {
    function.addFnAttr("warn-stack-size", "0");  // is how the back end learns the size
  }
  if (llvm::Linker::linkModules(state_->module, std::move(library), llvm::Linker::LinkOnlyNeeded)) {
    throw Error("LLVM could not link " + name, "this is a bug in corescope; please report it");
  }
  return true;
}

}  // namespace corescope
