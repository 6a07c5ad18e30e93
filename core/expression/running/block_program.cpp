#include "fibra/expression/running/block_program.hpp"

#include <algorithm>
#include <array>

namespace fibra::expression {
namespace {

/// Larger arrays are not in a core's own caches.
constexpr std::size_t kCachedValues = 1 << 17;

}  // namespace

BlockProgram::BlockProgram(const Step& step, std::span<const TensorPtr> inputs,
                           const Domain& domain)
    : step_(step), domain_(domain) {
  for (std::size_t n = 0; n < inputs.size(); ++n) {
    const IndexVariables& variables = step.inputs[n].variables;
    inputs_.push_back({*inputs[n], Strides(step.loop, variables), placesOf(step.loop, variables)});
  }
  result_ = compile(*step.body);
}

std::size_t BlockProgram::add(Instruction instruction) {
  instructions_.push_back(std::move(instruction));
  return instructions_.size() - 1;
}

std::size_t BlockProgram::binary(BlockKernels::Binary operation, std::size_t a, std::size_t b) {
  ++flops_;
  return add({.code = Code::Binary, .a = a, .b = b, .binary = operation});
}

/// An input has its own variables, so within one body equal keys mean equal values.
std::size_t BlockProgram::compile(const Node& node) {
  if (const auto known = compiled_.find(node.key); known != compiled_.end()) return known->second;
  const std::size_t place = compileAnew(node);
  return compiled_[node.key] = place;
}

std::size_t BlockProgram::compileInput(std::size_t input) {
  const SparseTensor& tensor = inputs_[input].tensor;
  const IndexVariables& variables = step_.inputs[input].variables;
  if (variables.empty()) return add({.code = Code::Number, .number = tensor.values()[0]});
  bytesRead_ += sizeof(double);
  if (step_.driven && variables == step_.inputs[0].variables &&
      tensor.sharesPositionsWith(*domain_.driver)) {
    return add({Code::OfEntries, input});
  }
  if (tensor.isFull())
    return add({!step_.driven && variables == step_.loop ? Code::InOrder : Code::Gather, input});
  searches_ = true;
  return add({Code::Search, input});
}

/// Divisions come last and are real ones, so that 49 / 49 is 1.
std::size_t BlockProgram::compileProduct(const Nodes& factors) {
  std::optional<std::size_t> result;
  for (const NodePtr& factor : factors) {
    if (factor->op == Op::Reciprocal) continue;
    result = result ? binary(kernels_.multiply, *result, compile(*factor)) : compile(*factor);
  }
  if (!result) result = compile(*number(1));
  for (const NodePtr& factor : factors) {
    if (factor->op == Op::Reciprocal)
      result = binary(kernels_.divide, *result, compile(*factor->child()));
  }
  return *result;
}

std::size_t BlockProgram::compilePower(const Node& base, const Node& exponent) {
  const std::size_t value = compile(base);
  if (!exponent.isNumber(2)) return add({Code::Power, value, compile(exponent)});
  return binary(kernels_.multiply, value, value);
}

std::size_t BlockProgram::compileAnew(const Node& node) {
  switch (node.op) {
    case Op::Number:
      return add({.code = Code::Number, .number = node.number});
    case Op::Input:
      return compileInput(static_cast<std::size_t>(node.number));
    case Op::Add: {
      std::size_t total = compile(*node.child());
      for (const NodePtr& term : std::span(node.children).subspan(1))
        total = binary(kernels_.add, total, compile(*term));
      return total;
    }
    case Op::Product:
      return compileProduct(node.children);
    case Op::Reciprocal:
      return compileProduct({unary(Op::Reciprocal, node.child())});
    case Op::Power:
      return compilePower(*node.child(), *node.children[1]);
    case Op::Sum: {
      Instruction dot{.code = Code::Dot, .b = node.variables[0]->length};
      for (const NodePtr& factor : contractionOf(node.child()).factors)
        dot.inputs.push_back(static_cast<std::size_t>(factor->number));
      flops_ += dot.inputs.size() * dot.b;
      bytesRead_ += dot.inputs.size() * dot.b * sizeof(double);
      return add(std::move(dot));
    }
    default:
      ++flops_;
      return add({.code = node.op == Op::Nonzero ? Code::Nonzero : Code::Function,
                  .a = compile(*node.child()),
                  .function = node.function});
  }
}

BlockProgram::Registers BlockProgram::makeRegisters() const {
  Registers registers{Block(domain_),
                      Buffer<double>(instructions_.size() * kBlockCells),
                      std::vector<const double*>(instructions_.size()),
                      {}};
  for (std::size_t n = 0; n < instructions_.size(); ++n) {
    if (instructions_[n].code != Code::Number) continue;
    std::fill_n(&registers.own[n * kBlockCells], kBlockCells, instructions_[n].number);
    registers.values[n] = &registers.own[n * kBlockCells];
  }
  return registers;
}

void BlockProgram::runDot(const Instruction& instruction, Registers& registers, double* out) const {
  const std::size_t count = registers.block.count();
  registers.starts.resize(instruction.inputs.size() * kBlockCells);
  std::vector<Rows> factors;
  for (const std::size_t n : instruction.inputs) {
    std::uint64_t* starts = &registers.starts[factors.size() * kBlockCells];
    const auto& [tensor, strides, places] = inputs_[n];
    registers.block.offsets(strides, starts);
    // The first variable's rows come in order, which the processor foresees.
    factors.push_back(
        {tensor.values().data(), starts, tensor.entryCount() > kCachedValues && places[0] > 0});
  }
  kernels_.dots(factors, instruction.b, count, out);
  for (std::size_t cell = 0; cell < count; ++cell) {
    if (!std::isnan(out[cell])) continue;
    out[cell] = 0;
    for (std::size_t k = 0; k < instruction.b; ++k) {
      double term = 1;
      for (const Rows& rows : factors) term = times(term, rows.values[rows.starts[cell] + k]);
      out[cell] += term;
    }
  }
}

void BlockProgram::runFirst(std::size_t instructions, Registers& registers, double* out) const {
  Block& block = registers.block;
  std::vector<const double*>& values = registers.values;
  const std::size_t count = block.count();
  for (std::size_t n = 0; n < instructions; ++n) {
    const Instruction& instruction = instructions_[n];
    if (instruction.code == Code::Number) continue;
    const std::size_t a = instruction.a;
    double* own = n == result_ && out != nullptr ? out : &registers.own[n * kBlockCells];
    values[n] = own;
    switch (instruction.code) {
      case Code::InOrder:
        values[n] = inputs_[a].tensor.values().data() + block.first();
        break;
      case Code::OfEntries:
        values[n] = block.ofEntries(inputs_[a].tensor.values().data(), own);
        break;
      case Code::Gather:
        block.gather(inputs_[a].tensor.values().data(), inputs_[a].strides, own);
        break;
      case Code::Search:
        block.search(inputs_[a].tensor, inputs_[a].places, own);
        break;
      case Code::Dot:
        runDot(instruction, registers, own);
        break;
      case Code::Binary:
        instruction.binary(values[a], values[instruction.b], count, own);
        break;
      case Code::Power:
        std::transform(values[a], values[a] + count, values[instruction.b], own, raised);
        break;
      case Code::Function:
        kernels_.apply(instruction.function, values[a], count, own);
        break;
      default:
        std::transform(values[a], values[a] + count, own,
                       [](double value) { return value != 0 ? 1.0 : 0.0; });
    }
  }
}

const double* BlockProgram::run(Registers& registers, double* out) const {
  runFirst(instructions_.size(), registers, out);
  const double* values = registers.values[result_];
  if (out != nullptr && values != out) std::copy_n(values, registers.block.count(), out);
  return values;
}

double BlockProgram::total(Registers& registers) const {
  const std::size_t count = registers.block.count();
  const Instruction& last = instructions_[result_];
  if (last.binary == kernels_.multiply) {
    runFirst(result_, registers, nullptr);
    const std::uint64_t start = 0;
    const std::array both{Rows{registers.values[last.a], &start},
                          Rows{registers.values[last.b], &start}};
    double dot = 0;
    kernels_.dots(both, count, 1, &dot);
    if (!std::isnan(dot)) return dot;
  }
  return kernels_.sum(run(registers), count);
}

}  // namespace fibra::expression
