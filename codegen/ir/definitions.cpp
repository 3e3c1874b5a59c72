// Defines the functions, maps and data of the LLVM module.
//
// Each definition comes with debug information, because LLVM builds the object's BTF from that.
// libbpf reads a map's type and sizes from the BTF. The verifier reads the parameters of functions
// from it, and the script's lines for its log.
#include <linux/bpf.h>

#include "codegen/ir/state.h"

namespace corescope {
namespace {

using llvm::DIType;

constexpr uint32_t last_column = 1023;  // BTF has 10 bits for a column number

DIType* word_type(Ir::State& state) {
  return state.debug.createBasicType("long", 64, llvm::dwarf::DW_ATE_signed);
}

DIType* int_type(Ir::State& state) {
  return state.debug.createBasicType("int", 32, llvm::dwarf::DW_ATE_signed);
}

DIType* array_type(Ir::State& state, DIType* element, uint32_t count) {
  return state.debug.createArrayType(
      element->getSizeInBits() * count, 0, element,
      state.debug.getOrCreateArray({state.debug.getOrCreateSubrange(0, count)}));
}

DIType* bytes_type(Ir::State& state, uint32_t count) {
  return array_type(state, state.debug.createBasicType("char", 8, llvm::dwarf::DW_ATE_signed_char),
                    count);
}

llvm::DIFile* file_of(Ir::State& state, const Source* source) {
  if (!source) return state.unit->getFile();
  llvm::DIFile*& file = state.files[source];
  if (!file) file = state.debug.createFile(source->name, "", std::nullopt, source->text);
  return file;
}

void define(Ir::State& state, const std::string& name, const std::string& section,
            llvm::Constant* content, DIType* type) {
  auto* variable = new llvm::GlobalVariable(state.module, content->getType(), false,
                                            llvm::GlobalValue::ExternalLinkage, content);
  if (llvm::GlobalVariable* declared = state.module.getNamedGlobal(name)) {
    declared->replaceAllUsesWith(variable);
    declared->eraseFromParent();
  }
  variable->setName(name);
  variable->setSection(section);
  variable->setAlignment(llvm::Align(8));
  variable->setDSOLocal(true);
  variable->addDebugInfo(state.debug.createGlobalVariableExpression(
      state.unit, name, "", state.unit->getFile(), 0, type, false));
}

llvm::Constant* zeros(Ir::State& state, uint64_t size) {
  return llvm::Constant::getNullValue(llvm::ArrayType::get(state.builder.getInt8Ty(), size));
}

llvm::DISubprogram* describe(Ir::State& state, const Signature& signature) {
  llvm::SmallVector<llvm::Metadata*> types{word_type(state)};
  for (uint32_t size : signature.parameters) {
    types.push_back(size == Signature::integer
                        ? word_type(state)
                        : state.debug.createPointerType(bytes_type(state, size), 64));
  }
  auto flags = llvm::DISubprogram::SPFlagDefinition;
  if (!signature.is_global) flags |= llvm::DISubprogram::SPFlagLocalToUnit;
  llvm::DIFile* file = file_of(state, state.place.source);
  uint32_t line = std::max(state.place.line(), 1U);
  llvm::DISubprogram* subprogram = state.debug.createFunction(
      file, signature.name, "", file, line,
      state.debug.createSubroutineType(state.debug.getOrCreateTypeArray(types)), line,
      llvm::DINode::FlagPrototyped, flags);
  for (uint32_t i = 1; i < types.size(); ++i) {
    state.debug.createParameterVariable(subprogram, "argument" + std::to_string(i), i, file, line,
                                        llvm::cast<DIType>(types[i]), true);
  }
  state.debug.finalizeSubprogram(subprogram);
  return subprogram;
}

}  // namespace

Ir::Ir() : state_(std::make_unique<State>()) {
  state_->context.setDiscardValueNames(true);
  state_->module.setTargetTriple(TargetTriple("bpfel"));
  state_->module.setDataLayout("e-m:e-p:64:64-i64:64-i128:128-n32:64-S128");
  state_->module.addModuleFlag(llvm::Module::Warning, "Debug Info Version",
                               llvm::DEBUG_METADATA_VERSION);
  // Only the BTF is ever read, so DebugDirectivesOnly drops all of the DWARF but its line table.
  state_->unit = state_->debug.createCompileUnit(
      llvm::dwarf::DW_LANG_C, state_->debug.createFile("corescope", "", std::nullopt, ""),
      "corescope", true, "", 0, "", llvm::DICompileUnit::DebugDirectivesOnly);
}

Ir::~Ir() = default;

Reg Ir::symbol(const std::string& name) {
  return {*this, state_->module.getOrInsertGlobal(name, state_->builder.getInt8Ty())};
}

bool Ir::is_used(const std::string& symbol) const {
  return state_->module.getNamedValue(symbol) != nullptr;
}

// libbpf expects a map to be described by a struct in which each number is encoded in a member's
// type, as a pointer to an array of that many ints. `int (*max_entries)[64]` means 64 entries.
void Ir::define_map(const std::string& name, const MapDefinition& definition) {
  State& state = *state_;
  llvm::DIFile* file = state.unit->getFile();
  llvm::SmallVector<llvm::Metadata*> members;
  auto add_type = [&](const char* member, DIType* type) {
    members.push_back(state.debug.createMemberType(file, member, file, 0, 64, 0,
                                                   64 * members.size(), llvm::DINode::FlagZero,
                                                   state.debug.createPointerType(type, 64)));
  };
  auto add_number = [&](const char* member, uint32_t number) {
    if (number != 0) add_type(member, array_type(state, int_type(state), number));
  };
  add_number("type", definition.type);
  add_number("max_entries", definition.max_entries);
  add_number("map_flags", definition.flags);
  if (definition.type ==
      BPF_MAP_TYPE_TASK_STORAGE) {  // the kernel requires BTF types for this kind
    add_type("key", int_type(state));
    add_type("value", bytes_type(state, definition.value_size));
  } else {
    add_number("key_size", definition.key_size);
    add_number("value_size", definition.value_size);
  }
  define(state, name, ".maps", zeros(state, 8 * members.size()),
         state.debug.createStructType(file, "", file, 0, 64 * members.size(), 0,
                                      llvm::DINode::FlagZero, nullptr,
                                      state.debug.getOrCreateArray(members)));
}

void Ir::define_data(const std::string& name, const std::string& section, std::string_view bytes) {
  define(*state_, name, section, llvm::ConstantDataArray::getString(state_->context, bytes, false),
         bytes_type(*state_, bytes.size()));
}

void Ir::define_zeros(const std::string& name, uint32_t size) {
  define(*state_, name, ".bss", zeros(*state_, size), bytes_type(*state_, size));
}

Reg Ir::define_function(const Signature& signature,
                        const std::function<Reg(const std::vector<Reg>&)>& body) {
  llvm::IRBuilder<>& builder = state_->builder;
  llvm::IRBuilderBase::InsertPointGuard guard(builder);
  llvm::SmallVector<llvm::Type*> types;
  for (uint32_t size : signature.parameters) {
    types.push_back(builder.getInt64Ty());
    if (size != Signature::integer) types.back() = builder.getPtrTy();
  }
  llvm::Function* function = llvm::Function::Create(
      llvm::FunctionType::get(builder.getInt64Ty(), types, false),
      signature.is_global ? llvm::Function::ExternalLinkage : llvm::Function::InternalLinkage,
      signature.name, state_->module);
  function->setSection(signature.section);
  function->setDSOLocal(true);
  function->setDoesNotThrow();
  function->addFnAttr(llvm::Attribute::NullPointerIsValid);
  function->addFnAttr("warn-stack-size", "0");  // makes LLVM report the stack size to Backend
  function->setSubprogram(describe(*state_, signature));

  Span outer = state_->place;
  builder.SetInsertPoint(llvm::BasicBlock::Create(state_->context, "", function));
  builder.SetCurrentDebugLocation(llvm::DILocation::get(state_->context, std::max(outer.line(), 1U),
                                                        1, function->getSubprogram()));
  resume(block());
  std::vector<Reg> arguments;
  for (llvm::Argument& argument : function->args()) arguments.emplace_back(*this, &argument);
  builder.CreateRet(state_->get(body(arguments)));
  state_->place = outer;
  return {*this, function};
}

// libbpf's linker compares the types with those of the definition.
Reg Ir::declare_function(const std::string& name, const std::vector<std::string>& structs) {
  State& state = *state_;
  if (llvm::Function* known = state.module.getFunction(name)) return {*this, known};
  llvm::DIFile* file = state.unit->getFile();
  llvm::SmallVector<llvm::Metadata*> types{word_type(state)};
  for (const std::string& tag : structs) {
    types.push_back(state.debug.createPointerType(
        state.debug.createForwardDecl(llvm::dwarf::DW_TAG_structure_type, tag, file, file, 0), 64));
  }
  const llvm::SmallVector<llvm::Type*> parameters(structs.size(), state.builder.getPtrTy());
  llvm::Function* function =
      llvm::Function::Create(llvm::FunctionType::get(state.builder.getInt64Ty(), parameters, false),
                             llvm::Function::ExternalLinkage, name, state.module);
  function->setDSOLocal(true);
  function->setSubprogram(state.debug.createFunction(
      file, name, "", file, 0,
      state.debug.createSubroutineType(state.debug.getOrCreateTypeArray(types)), 0,
      llvm::DINode::FlagPrototyped));
  return {*this, function};
}

// Marks the instructions that follow as coming from this place in the script.
void Ir::at(Span span) {
  if (!span.source || span == state_->place) return;
  state_->place = span;
  if (!state_->builder.GetInsertBlock()) return;
  llvm::DILocalScope* scope = state_->function()->getSubprogram();
  llvm::DIFile* file = file_of(*state_, span.source);
  if (file != scope->getFile()) scope = state_->debug.createLexicalBlockFile(scope, file);
  uint32_t line = span.line();
  uint32_t column = std::min(span.begin - span.source->line_starts[line - 1] + 1, last_column);
  state_->builder.SetCurrentDebugLocation(
      llvm::DILocation::get(state_->context, line, column, scope));
}

Span Ir::place() const { return state_->place; }

}  // namespace corescope
