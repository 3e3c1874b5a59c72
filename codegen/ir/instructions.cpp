// Builds the instructions inside a function: arithmetic, loads and stores, helper calls and control
// flow. Most operations are one call of LLVM's IRBuilder. A few are inline assembly, which LLVM
// must leave as it is, because the verifier accepts only that exact form.
#include <fmt/core.h>
#include <linux/bpf.h>
#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/MDBuilder.h>

#include "codegen/ir/state.h"

namespace corescope {
namespace {

using llvm::AtomicOrdering;
using llvm::CmpInst;
using llvm::Instruction;

Ir& owner(Reg left, Reg right) { return left.ir ? *left.ir : *right.ir; }

Reg arithmetic(Instruction::BinaryOps op, Reg left, Reg right) {
  Ir& ir = owner(left, right);
  Ir::State& state = ir.state();
  return {ir, state.builder.CreateBinOp(op, state.get(left), state.get(right))};
}

Reg comparison(CmpInst::Predicate op, Reg left, Reg right) {
  Ir& ir = owner(left, right);
  Ir::State& state = ir.state();
  llvm::Value* first = state.integer(left);
  llvm::Value* second = state.integer(right);
  // An index such as `n & 1023` needs no check, but the pass that sees this skips long functions.
  llvm::Value* known = llvm::isa<llvm::BinaryOperator>(second) && llvm::isa<llvm::Constant>(first)
                           ? llvm::simplifyICmpInst(op, first, second, state.module.getDataLayout())
                           : nullptr;
  return {ir, known ? known : state.builder.CreateICmp(op, first, second)};
}

llvm::CallInst* call_as(Ir::State& state, llvm::Type* result, Reg callee,
                        const std::vector<Reg>& arguments) {
  llvm::SmallVector<llvm::Value*> values;
  llvm::SmallVector<llvm::Type*> types;
  for (Reg argument : arguments) {
    values.push_back(state.get(argument));
    types.push_back(values.back()->getType());
  }
  return state.builder.CreateCall(llvm::FunctionType::get(result, types, false),
                                  state.pointer(callee), values);
}

// Lets LLVM drop the call if its result is unused, and merge it with an equal one.
void make_pure(llvm::CallInst* call) {
  call->setDoesNotAccessMemory();
  call->setDoesNotThrow();
  call->addFnAttr(llvm::Attribute::WillReturn);
}

// `text` changes the register $0, which starts as `input`.
Reg assembly(Ir& ir, const std::string& text, Reg input) {
  Ir::State& state = ir.state();
  llvm::Type* word = state.builder.getInt64Ty();
  auto* type = llvm::FunctionType::get(word, {word}, false);
  llvm::CallInst* call = state.builder.CreateCall(llvm::InlineAsm::get(type, text, "=r,0", false),
                                                  {state.integer(input)});
  make_pure(call);
  return {ir, call};
}

llvm::IRBuilder<> at_entry(Ir::State& state) {
  Block entry = &state.function()->getEntryBlock();
  return {entry, entry->begin()};
}

}  // namespace

Reg operator+(Reg left, Reg right) {
  if (!left.value || !left.value->getType()->isPointerTy()) {
    return arithmetic(Instruction::Add, left, right);
  }
  if (right.is_same(0)) return left;
  Ir::State& state = left.ir->state();
  return {*left.ir, state.builder.CreatePtrAdd(left.value, state.get(right))};
}
Reg operator-(Reg left, Reg right) { return arithmetic(Instruction::Sub, left, right); }
Reg operator*(Reg left, Reg right) { return arithmetic(Instruction::Mul, left, right); }
Reg operator/(Reg left, Reg right) { return arithmetic(Instruction::UDiv, left, right); }
Reg operator%(Reg left, Reg right) { return arithmetic(Instruction::URem, left, right); }
Reg operator&(Reg left, Reg right) { return arithmetic(Instruction::And, left, right); }
Reg operator|(Reg left, Reg right) { return arithmetic(Instruction::Or, left, right); }
Reg operator^(Reg left, Reg right) { return arithmetic(Instruction::Xor, left, right); }
Reg operator<<(Reg left, Reg right) { return arithmetic(Instruction::Shl, left, right); }
Reg operator>>(Reg left, Reg right) { return arithmetic(Instruction::LShr, left, right); }
Reg operator==(Reg left, Reg right) { return comparison(CmpInst::ICMP_EQ, left, right); }
Reg operator!=(Reg left, Reg right) { return comparison(CmpInst::ICMP_NE, left, right); }
Reg operator<(Reg left, Reg right) { return comparison(CmpInst::ICMP_ULT, left, right); }
Reg operator<=(Reg left, Reg right) { return comparison(CmpInst::ICMP_ULE, left, right); }
Reg operator!(Reg truth) { return {*truth.ir, truth.ir->state().builder.CreateNot(truth.value)}; }
Reg signed_less(Reg left, Reg right) { return comparison(CmpInst::ICMP_SLT, left, right); }
Reg signed_shift(Reg left, Reg right) { return arithmetic(Instruction::AShr, left, right); }

Reg widen(Reg truth) {
  llvm::IRBuilder<>& builder = truth.ir->state().builder;
  return {*truth.ir, builder.CreateZExt(truth.value, builder.getInt64Ty())};
}

Reg extend(Reg value, uint32_t bytes, bool is_signed) {
  if (bytes >= 8) return value;
  uint32_t spare = 64 - 8 * bytes;
  return is_signed ? signed_shift(value << spare, spare) : value & (~uint64_t{0} >> spare);
}

Reg Ir::number(uint64_t value) { return {*this, state_->builder.getInt64(value)}; }

bool Ir::is_constant(Reg value) { return llvm::isa<llvm::ConstantInt>(state_->get(value)); }

Reg Ir::select(Reg truth, Reg yes, Reg no) {
  return {*this, state_->builder.CreateSelect(truth.value, state_->get(yes), state_->get(no))};
}

Reg Ir::swap_bytes(Reg value) {
  return {*this, state_->builder.CreateUnaryIntrinsic(llvm::Intrinsic::bswap, state_->get(value))};
}

Reg Ir::call(Reg function, const std::vector<Reg>& arguments) {
  auto* callee = llvm::cast<llvm::Function>(function.value);
  llvm::SmallVector<llvm::Value*> values;
  for (const llvm::Argument& parameter : callee->args()) {
    Reg argument = arguments[parameter.getArgNo()];
    values.push_back(parameter.getType()->isPointerTy() ? state_->pointer(argument)
                                                        : state_->integer(argument));
  }
  return {*this, state_->builder.CreateCall(callee, values)};
}

Reg Ir::helper(uint32_t number, const std::vector<Reg>& arguments) {
  return {*this, call_as(*state_, state_->builder.getInt64Ty(), number, arguments)};
}

Reg Ir::pointer_helper(uint32_t number, const std::vector<Reg>& arguments) {
  return {*this, call_as(*state_, state_->builder.getPtrTy(), number, arguments)};
}

// The instruction is spelled as a number. A call by name would make libbpf read the kernel's BTF
// once more, only to find this id.
Reg Ir::kernel_function(uint32_t id, Reg first, Reg second) {
  const uint64_t call = BPF_JMP | BPF_CALL | BPF_PSEUDO_KFUNC_CALL << 12 | uint64_t{id} << 32;
  llvm::Type* word = state_->builder.getInt64Ty();
  auto* type =
      llvm::FunctionType::get(llvm::StructType::get(word, word, word), {word, word}, false);
  auto* code = llvm::InlineAsm::get(type, fmt::format(".quad {}", call),
                                    "={r0},={r1},={r2},1,2,~{r3},~{r4},~{r5}", true);
  llvm::Value* results =
      state_->builder.CreateCall(code, {state_->integer(first), state_->integer(second)});
  return {*this, state_->builder.CreateExtractValue(results, 0)};
}

Reg Ir::pure_helper(uint32_t number) {
  llvm::CallInst* call = call_as(*state_, state_->builder.getInt64Ty(), number, {});
  make_pure(call);
  return {*this, call};
}

Reg Ir::local(bool holds_pointer) {
  llvm::IRBuilder<> entry = at_entry(*state_);
  llvm::Type* type = entry.getInt64Ty();
  if (holds_pointer) type = entry.getPtrTy();
  llvm::Value* local = entry.CreateAlloca(type);
  entry.CreateStore(llvm::Constant::getNullValue(type), local);
  return {*this, local};
}

Reg Ir::stack() {
  llvm::IRBuilder<> entry = at_entry(*state_);
  return {*this, entry.CreateAlloca(entry.getInt64Ty(), entry.getInt64(0))};
}

void Ir::resize_stack(Reg stack, uint32_t bytes) {
  auto* memory = llvm::cast<llvm::AllocaInst>(stack.value);
  memory->setAllocatedType(llvm::ArrayType::get(state_->builder.getInt64Ty(), bytes / 8));
  memory->setOperand(0, state_->builder.getInt64(1));
}

Reg Ir::load(Reg address, uint32_t bytes) {
  llvm::IRBuilder<>& builder = state_->builder;
  llvm::Value* value = builder.CreateLoad(builder.getIntNTy(8 * bytes), state_->pointer(address));
  return {*this, builder.CreateZExt(value, builder.getInt64Ty())};
}

Reg Ir::load_afresh(Reg address) {
  llvm::IRBuilder<>& builder = state_->builder;
  return {*this, builder.CreateLoad(builder.getInt64Ty(), state_->pointer(address), true)};
}

Reg Ir::load_pointer(Reg address) {
  return {*this, state_->builder.CreateLoad(state_->builder.getPtrTy(), state_->pointer(address))};
}

void Ir::store(Reg address, Reg value, uint32_t bytes) {
  llvm::IRBuilder<>& builder = state_->builder;
  llvm::Value* stored = state_->get(value);
  // LLVM keeps a local variable in a register only if every store to it has the variable's own
  // type.
  if (auto* local = llvm::dyn_cast<llvm::AllocaInst>(state_->get(address))) {
    if (local->getAllocatedType()->isIntegerTy()) stored = state_->integer(value);
  }
  if (bytes < 8) stored = builder.CreateTrunc(stored, builder.getIntNTy(8 * bytes));
  builder.CreateStore(stored, state_->pointer(address));
}

Reg Ir::atomic_add(Reg address, Reg value) {
  return {*this, state_->builder.CreateAtomicRMW(llvm::AtomicRMWInst::Add, state_->pointer(address),
                                                 state_->get(value), llvm::Align(8),
                                                 AtomicOrdering::SequentiallyConsistent)};
}

Reg Ir::exchange(Reg address, Reg value) {
  return {*this, state_->builder.CreateAtomicRMW(
                     llvm::AtomicRMWInst::Xchg, state_->pointer(address), state_->get(value),
                     llvm::Align(8), AtomicOrdering::SequentiallyConsistent)};
}

Reg Ir::compare_exchange(Reg address, Reg expected, Reg value) {
  llvm::Value* pair = state_->builder.CreateAtomicCmpXchg(
      state_->pointer(address), state_->get(expected), state_->get(value), llvm::Align(8),
      AtomicOrdering::SequentiallyConsistent, AtomicOrdering::SequentiallyConsistent);
  return {*this, state_->builder.CreateExtractValue(pair, 0)};
}

void Ir::barrier() {
  auto* type = llvm::FunctionType::get(state_->builder.getVoidTy(), false);
  state_->builder.CreateCall(llvm::InlineAsm::get(type, "", "~{memory}", true));
}

Reg Ir::clamp(Reg value, uint32_t most) {
  if (auto* known = llvm::dyn_cast<llvm::ConstantInt>(state_->get(value))) {
    return number(known->getLimitedValue(most));
  }
  return assembly(*this, fmt::format("if $0 <= {0} goto +1\n$0 = {0}", most), value);
}

// Negating twice leaves the value as it was. But the verifier, which lets a privileged program
// negate a pointer, treats the result as a plain number, and no longer restricts what is done with
// it.
Reg Ir::launder(Reg pointer) { return assembly(*this, "$0 = -$0\n$0 = -$0", pointer); }

Reg Ir::unlinked(Reg value) {
  return is_constant(value) ? value : assembly(*this, "$0 ^= 0", value);
}

Reg Ir::forget(Reg value) {
  llvm::Type* word = state_->builder.getInt64Ty();
  llvm::CallInst* call = state_->builder.CreateCall(
      state_->module.getOrInsertFunction(forget_name, word, word), {state_->integer(value)});
  make_pure(call);
  return {*this, call};
}

Reg Ir::load_field(Reg pointer, int64_t offset, uint32_t bytes) {
  llvm::Type* word = state_->builder.getInt64Ty();
  llvm::FunctionCallee stand_in =
      state_->module.getOrInsertFunction(field_load_name, word, word, word, word);
  return call({*this, stand_in.getCallee()}, {pointer, static_cast<uint64_t>(offset), bytes});
}

Block Ir::block() { return llvm::BasicBlock::Create(state_->context, "", state_->function()); }

Block Ir::rare_block() { return *state_->rare_blocks.insert(block()).first; }

void Ir::resume(Block block) {
  block->moveAfter(state_->builder.GetInsertBlock());
  state_->builder.CreateBr(block);
  state_->builder.SetInsertPoint(block);
}

void Ir::jump(Block target) {
  state_->builder.CreateBr(target);
  state_->builder.SetInsertPoint(block());
}

void Ir::branch(Reg truth, Block yes, Block no) {
  llvm::MDBuilder weights(state_->context);
  llvm::MDNode* odds = nullptr;
  if (state_->rare_blocks.contains(yes)) odds = weights.createUnlikelyBranchWeights();
  if (state_->rare_blocks.contains(no)) odds = weights.createLikelyBranchWeights();
  state_->builder.CreateCondBr(truth.value, yes, no, odds);
  state_->builder.SetInsertPoint(block());
}

void Ir::jump_if(Reg truth, Block target) {
  Block next = block();
  state_->builder.CreateCondBr(truth.value, target, next);
  state_->builder.SetInsertPoint(next);
}

void Ir::dispatch(Reg value, const std::vector<std::pair<uint64_t, Block>>& targets,
                  Block otherwise) {
  llvm::SwitchInst* choice = state_->builder.CreateSwitch(state_->get(value), otherwise);
  for (auto [number, target] : targets) choice->addCase(state_->builder.getInt64(number), target);
  state_->builder.SetInsertPoint(block());
}

void Ir::finish(Reg result) {
  state_->builder.CreateRet(state_->get(result));
  state_->builder.SetInsertPoint(block());
}

void Ir::when(Reg truth, const Action& then) {
  Block after = block();
  jump_if(!truth, after);
  then();
  resume(after);
}

void Ir::rarely(Reg truth, const Action& then) {
  Block rare = rare_block();
  Block after = block();
  branch(truth, rare, after);
  resume(rare);
  then();
  resume(after);
}

void Ir::either(Reg truth, const Action& then, const Action& otherwise) {
  Block no = block();
  Block after = block();
  jump_if(!truth, no);
  then();
  jump(after);
  resume(no);
  otherwise();
  resume(after);
}

Reg Ir::choose(Reg truth, const Source& then, const Source& otherwise) {
  Reg result = local();
  either(
      truth, [&] { store(result, Reg(*this, state_->integer(then()))); },
      [&] { store(result, Reg(*this, state_->integer(otherwise()))); });
  return load(result);
}

void Ir::repeat(uint32_t times, const std::function<void(Reg index)>& body) {
  Reg round = local();
  store(round, 0);
  Block top = block();
  resume(top);
  Reg index = load(round);
  body(index);
  Reg next = index + 1;
  store(round, next);
  jump_if(next < times, top);
}

Reg Ir::placeholder() {
  llvm::IRBuilder<> entry = at_entry(*state_);
  return {*this, entry.CreateFreeze(llvm::ConstantPointerNull::get(entry.getPtrTy()))};
}

bool Ir::fill_placeholder(Reg placeholder, const Source& compute) {
  auto* stand_in = llvm::cast<Instruction>(placeholder.value);
  // The first use may be in the current block, and only a finished block can be split.
  resume(block());
  Instruction* first = nullptr;
  if (!stand_in->use_empty()) {
    llvm::DominatorTree tree(*state_->function());
    for (llvm::User* user : stand_in->users()) {
      auto* use = llvm::cast<Instruction>(user);
      if (!tree.isReachableFromEntry(use->getParent())) continue;
      first = first ? tree.findNearestCommonDominator(first, use) : use;
    }
  }
  if (!first) return false;

  llvm::IRBuilderBase::InsertPointGuard guard(state_->builder);
  Block before = first->getParent();
  Block after = before->splitBasicBlock(first);
  before->getTerminator()->eraseFromParent();
  state_->builder.SetInsertPoint(before);
  stand_in->replaceAllUsesWith(state_->pointer(compute()));
  state_->builder.CreateBr(after);
  return true;
}

}  // namespace corescope
