// Runs a few hand-picked LLVM passes, and then LLVM's BPF back end.
//
// The usual -O2 pipeline takes ten times as long, and rewrites code into forms that the verifier
// cannot follow. It would also find little to do, since the checker has already inlined all
// functions and folded all constants.
#include "codegen/ir/backend.h"

#include <llvm-c/Target.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Pass.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Scalar.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

#include <set>

#include "codegen/ir/state.h"
#include "system/base/diagnostics.h"

namespace corescope {
namespace {

constexpr std::array llvm_options{
    "corescope",
    // Linux 6.1 knows only version 3 of the instruction set. We ask for version 4 and turn off all
    // its new instructions but the long jump, which LLVM uses only where a short jump cannot reach.
    "-disable-ldsx", "-disable-movsx", "-disable-bswap", "-disable-sdiv-smod", "-disable-storeimm",
    "-bpf-stack-size=1000000000",  // the kernel limits a whole call chain; see `footprint`
    // Merging could make one instruction load from the context on one path and from a map on
    // another, which the verifier refuses.
    "-enable-tail-merge=false",
    // These passes can move arithmetic on a pointer above its null check, which the verifier
    // refuses, or waste stack on constants.
    "-disable-machine-cse", "-disable-machine-licm", "-disable-lsr", "-disable-constant-hoisting"};

std::unique_ptr<llvm::TargetMachine> make_machine(const TargetTriple& triple, Emit emit) {
  static const llvm::Target* target = [&] {
    LLVMInitializeBPFTargetInfo();
    LLVMInitializeBPFTarget();
    LLVMInitializeBPFTargetMC();
    LLVMInitializeBPFAsmPrinter();
    LLVMInitializeBPFAsmParser();
    llvm::cl::ParseCommandLineOptions(llvm_options.size(), llvm_options.data());
    std::string error;
    return llvm::TargetRegistry::lookupTarget(triple, error);
  }();
  llvm::TargetOptions options;
  options.MCOptions.AsmVerbose = emit == Emit::explanation;  // adds the script's line numbers
  return std::unique_ptr<llvm::TargetMachine>(target->createTargetMachine(
      triple, "v4", "", options, llvm::Reloc::PIC_, std::nullopt, llvm::CodeGenOptLevel::Less));
}

// Collects what LLVM reports while it translates: each function's stack size, and the first error.
struct Listener : llvm::DiagnosticHandler {
  bool handleDiagnostics(const llvm::DiagnosticInfo& info) override {
    if (const auto* stack = llvm::dyn_cast<llvm::DiagnosticInfoStackSize>(&info)) {
      stack_bytes[&stack->getFunction()] = stack->getStackSize();
    } else if (info.getSeverity() == llvm::DS_Error && error.empty()) {
      llvm::raw_string_ostream text(error);
      llvm::DiagnosticPrinterRawOStream printer(text);
      info.print(printer);
    }
    return true;
  }

  std::map<const void*, uint32_t> stack_bytes;
  std::string error;
};

// Returns the functions, maps and data that a function refers to.
std::set<const llvm::GlobalObject*> symbols_of(const llvm::Function& function) {
  std::set<const llvm::GlobalObject*> symbols;
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    for (const llvm::Value* operand : instruction.operands()) {
      while (const auto* expression = llvm::dyn_cast<llvm::ConstantExpr>(operand)) {
        operand = expression->getOperand(0);
      }
      const auto* symbol = llvm::dyn_cast<llvm::GlobalObject>(operand);
      if (symbol && !symbol->getName().starts_with("llvm.")) symbols.insert(symbol);
    }
  }
  return symbols;
}

// Counts the conditional branches on the path through the function that has the most. The verifier
// must remember each branch that it has yet to explore, and has room for only so many.
uint64_t most_branches(const llvm::Function& function) {
  llvm::DenseMap<const llvm::BasicBlock*, uint64_t> ahead;
  for (const llvm::BasicBlock* block : llvm::post_order(&function)) {
    uint64_t most = 0;
    for (const llvm::BasicBlock* next : llvm::successors(block)) {
      most = std::max(most, ahead.lookup(next));
    }
    ahead[block] = most + (llvm::succ_size(block) > 1 ? 1 : 0);
  }
  return ahead.lookup(&function.getEntryBlock());
}

// Moves local variables from the stack into registers. LLVM's mem2reg pass does the same, but walks
// the rest of the function for each variable, which is slow in a long probe. SSAUpdater looks only
// around the variable's uses.
void promote_locals(llvm::Function& function) {
  if (function.empty()) return;
  std::vector<llvm::AllocaInst*> locals;
  for (llvm::Instruction& instruction : function.getEntryBlock()) {
    auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (local && llvm::isAllocaPromotable(local)) locals.push_back(local);
  }
  for (llvm::AllocaInst* local : locals) {
    llvm::SmallVector<llvm::Instruction*> uses;
    for (llvm::User* user : local->users()) uses.push_back(llvm::cast<llvm::Instruction>(user));
    if (!llvm::all_of(uses,
                      [](auto* use) { return llvm::isa<llvm::LoadInst, llvm::StoreInst>(use); }))
      continue;
    llvm::SSAUpdater updater;
    llvm::LoadAndStorePromoter({uses.data(), uses.size()}, updater).run(uses);
    local->eraseFromParent();
  }
}

// A long function gets no general pass for common subexpressions. But it asks for the current task
// and CPU dozens of times, and each of those calls takes time and spills registers.
void merge_pure_helpers(llvm::Function& function) {
  if (function.empty()) return;
  const llvm::DominatorTree dominators(function);
  std::multimap<const llvm::Value*, llvm::CallInst*> kept;  // by their helper
  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&function)) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(*block)) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
      if (!call || !call->arg_empty() || !call->doesNotAccessMemory()) continue;
      const auto earlier = llvm::make_range(kept.equal_range(call->getCalledOperand()));
      const auto same =
          llvm::find_if(earlier, [&](auto one) { return dominators.dominates(one.second, call); });
      if (same == earlier.end()) {
        kept.emplace(call->getCalledOperand(), call);
      } else {
        call->replaceAllUsesWith(same->second);
        call->eraseFromParent();
      }
    }
  }
}

// The verifier allows no arithmetic on the context's pointer, so the offset must be a part of the
// load instruction. That is so if the address is computed right before the load, and no pass then
// moves it.
void expand_field_loads(llvm::Module& module) {
  llvm::Function* stand_in = module.getFunction(field_load_name);
  if (stand_in == nullptr) return;
  for (llvm::User* user : llvm::make_early_inc_range(stand_in->users())) {
    auto* call = llvm::cast<llvm::CallInst>(user);
    llvm::IRBuilder<> builder(call);
    const uint64_t bytes = llvm::cast<llvm::ConstantInt>(call->getArgOperand(2))->getZExtValue();
    llvm::Value* address = builder.CreatePtrAdd(
        builder.CreateIntToPtr(call->getArgOperand(0), builder.getPtrTy()), call->getArgOperand(1));
    llvm::Value* value = builder.CreateLoad(builder.getIntNTy(8 * bytes), address, true);
    call->replaceAllUsesWith(builder.CreateZExt(value, call->getType()));
    call->eraseFromParent();
  }
  stand_in->eraseFromParent();
}

// Whether the verifier knows the same about this value on every path that leads to it. It does not
// for a choice between values, nor for what was stored on the stack.
bool is_alike_on_all_paths(const llvm::Value* value, uint32_t depth = 4) {
  if (const auto* call = llvm::dyn_cast<llvm::CallInst>(value)) {
    if (!call->isInlineAsm()) return true;
    return depth > 0 && is_alike_on_all_paths(call->getArgOperand(0), depth - 1);
  }
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(value)) {
    return llvm::isa<llvm::GlobalValue>(llvm::getUnderlyingObject(load->getPointerOperand()));
  }
  if (depth == 0 || !llvm::isa<llvm::BinaryOperator, llvm::CastInst>(value)) return false;
  return llvm::all_of(llvm::cast<llvm::User>(value)->operands(), [&](const llvm::Value* operand) {
    return llvm::isa<llvm::ConstantInt>(operand) || is_alike_on_all_paths(operand, depth - 1);
  });
}

// The verifier loses track of a value that is combined with a negated pointer, even twice.
void expand_forgets(llvm::Module& module) {
  llvm::Function* stand_in = module.getFunction(forget_name);
  if (stand_in == nullptr) return;
  for (llvm::User* user : llvm::make_early_inc_range(stand_in->users())) {
    auto* call = llvm::cast<llvm::CallInst>(user);
    if (!is_alike_on_all_paths(call->getArgOperand(0))) continue;
    call->replaceAllUsesWith(call->getArgOperand(0));
    call->eraseFromParent();
  }
  llvm::Type* word = stand_in->getReturnType();
  auto* code =
      llvm::InlineAsm::get(llvm::FunctionType::get(llvm::StructType::get(word, word), word, false),
                           "$1 = r10\n$1 = -$1\n$0 ^= $1\n$0 ^= $1", "=r,=&r,0", false);
  for (llvm::User* user : llvm::make_early_inc_range(stand_in->users())) {
    auto* call = llvm::cast<llvm::CallInst>(user);
    llvm::IRBuilder<> builder(call);
    llvm::CallInst* both = builder.CreateCall(code, call->getArgOperand(0));
    both->setAttributes(call->getAttributes());
    call->replaceAllUsesWith(builder.CreateExtractValue(both, 0));
    call->eraseFromParent();
  }
  stand_in->eraseFromParent();
}

// Computes each address that is a fixed offset from another again at each use. It then takes no
// register or stack in between, and is there for a loop that resumes in the middle of its callback.
void recompute_addresses(llvm::Function& function) {
  const llvm::DataLayout& layout = function.getDataLayout();
  for (llvm::Instruction& user : llvm::instructions(function)) {
    if (llvm::isa<llvm::PHINode>(user)) continue;
    for (llvm::Use& use : user.operands()) {
      if (!llvm::isa<llvm::GetElementPtrInst>(use.get())) continue;
      llvm::APInt offset(64, 0);
      llvm::Value* base = use->stripAndAccumulateConstantOffsets(layout, offset, true);
      llvm::IRBuilder<> builder(&user);
      if (base != use.get()) use.set(builder.CreatePtrAdd(base, builder.getInt(offset)));
    }
  }
}

// Within a basic block, LLVM reuses a word that it has stored or loaded, and an address that it has
// computed, and spills them to the stack until then. It does not if the accesses are volatile, and
// if each address starts from a copy of its base that LLVM cannot see through.
void prevent_reuse(llvm::Function& function) {
  auto* pointer = llvm::PointerType::getUnqual(function.getContext());
  auto* opaque_copy =
      llvm::InlineAsm::get(llvm::FunctionType::get(pointer, {pointer}, false), "", "=r,0", true);
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) load->setVolatile(true);
    if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) store->setVolatile(true);
    auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction);
    llvm::APInt offset(64, 0);
    // A load or a store has room for a smaller offset, so that address needs no register.
    if (address && address->accumulateConstantOffset(function.getDataLayout(), offset) &&
        !offset.isSignedIntN(16)) {
      llvm::IRBuilder<> builder(address);
      address->setOperand(0, builder.CreateCall(opaque_copy, {address->getPointerOperand()}));
    }
  }
}

// The time that LLVM takes for a basic block grows with the square of its length, so this cuts long
// blocks up. LLVM would merge blocks that are joined by a plain jump, so the parts are joined by an
// empty `asm goto` instead.
void split_long_blocks(llvm::Function& function) {
  constexpr uint32_t longest = 48;
  auto* type = llvm::FunctionType::get(llvm::Type::getVoidTy(function.getContext()), false);
  for (llvm::BasicBlock& block : llvm::make_early_inc_range(function)) {
    // A split moves the instructions after it, so working from the end moves each only once.
    uint32_t length = 0;
    for (llvm::Instruction* at = block.getTerminator(); at->getPrevNode(); at = at->getPrevNode()) {
      if (++length < longest || !at->getPrevNode()->mayHaveSideEffects()) continue;
      llvm::BasicBlock* rest = block.splitBasicBlock(at);
      llvm::Instruction* jump = block.getTerminator();
      at = llvm::CallBrInst::Create(type, llvm::InlineAsm::get(type, "", "", true), rest, {}, {},
                                    "", jump->getIterator());
      jump->eraseFromParent();
      length = 0;
    }
  }
}

}  // namespace

Backend::Backend(Ir& ir, bool frugal) : state_(ir.state()) {
  state_.debug.finalize();
  if (frugal) llvm::for_each(state_.module, recompute_addresses);
  // Eliminating common subexpressions keeps values alive for reuse. In a long function those would
  // soon fill the stack, so the pass is skipped there.
  bool is_large = llvm::any_of(state_.module, [](const llvm::Function& function) {
    return function.getInstructionCount() > 4000;
  });
  // Speculation would do arithmetic on the result of a lookup before its null check.
  auto tidy = llvm::SimplifyCFGOptions().speculateBlocks(false);
  llvm::legacy::PassManager first;
  first.add(llvm::createCFGSimplificationPass(tidy));
  first.run(state_.module);
  llvm::for_each(state_.module, promote_locals);
  llvm::legacy::PassManager passes;
  passes.add(new llvm::TargetLibraryInfoWrapperPass);
  if (!frugal && !is_large) passes.add(llvm::createEarlyCSEPass());
  passes.add(llvm::createCFGSimplificationPass(tidy));
  passes.add(llvm::createDeadCodeEliminationPass());
  passes.run(state_.module);
  if (frugal) llvm::for_each(state_.module, prevent_reuse);
  if (is_large && !frugal) llvm::for_each(state_.module, merge_pure_helpers);
  if (is_large) llvm::for_each(state_.module, split_long_blocks);
  expand_forgets(state_.module);
  expand_field_loads(state_.module);
}

Footprint Backend::footprint(const std::string& program,
                             const std::map<std::string, Footprint>& externals) const {
  Footprint footprint;
  std::map<const llvm::GlobalObject*, CallChain> seen;
  auto visit = [&](const auto& self, const llvm::GlobalObject* symbol) -> CallChain {
    auto [entry, is_new] = seen.try_emplace(symbol);
    if (!is_new) return entry->second;
    const auto* function = llvm::dyn_cast<llvm::Function>(symbol);
    if (function && function->empty()) {
      const Footprint& external = externals.at(function->getName().str());
      footprint.functions += external.functions;
      footprint.maps += external.maps;
      footprint.instructions += external.instructions;
      return entry->second = external.deepest;
    }
    ++(function ? footprint.functions : footprint.maps);
    if (!function) return {};
    footprint.instructions += function->getInstructionCount();
    footprint.branches = std::max(footprint.branches, most_branches(*function));
    CallChain below;
    for (const llvm::GlobalObject* used : symbols_of(*function)) below.include(self(self, used));
    auto known = stack_bytes_.find(function);
    return entry->second = below.called_from(known == stack_bytes_.end() ? 0 : known->second);
  };
  footprint.deepest = visit(visit, state_.module.getFunction(program));
  return footprint;
}

std::string Backend::translate(Emit emit) {
  llvm::SmallString<0> result;
  llvm::raw_svector_ostream out(result);
  if (emit == Emit::llvm) {
    state_.module.print(out, nullptr);
    return std::string(result);
  }
  auto owned_listener = std::make_unique<Listener>();
  Listener& listener = *owned_listener;
  state_.context.setDiagnosticHandler(std::move(owned_listener));
  std::unique_ptr<llvm::TargetMachine> machine =
      make_machine(state_.module.getTargetTriple(), emit);
  llvm::legacy::PassManager passes;
  machine->addPassesToEmitFile(passes, out, nullptr,
                               emit == Emit::object ? llvm::CodeGenFileType::ObjectFile
                                                    : llvm::CodeGenFileType::AssemblyFile);
  passes.run(state_.module);
  if (!listener.error.empty()) {
    throw Error("LLVM could not compile this script: " + listener.error,
                "this is a bug in corescope; please report it with the script");
  }
  stack_bytes_ = listener.stack_bytes;
  return std::string(result);
}

}  // namespace corescope
