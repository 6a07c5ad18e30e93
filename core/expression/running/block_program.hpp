#pragma once

#include "fibra/expression/planning/step.hpp"
#include "fibra/expression/running/block_kernels.hpp"
#include "fibra/expression/running/cells.hpp"

namespace fibra::expression {

/// The body of a pass as a list of instructions, each of which makes a block of values.
class BlockProgram {
 public:
  /// One thread's buffers.
  struct Registers {
    Block block;
    Buffer<double> own;
    std::vector<const double*> values;
    Buffer<std::uint64_t> starts;
  };

  BlockProgram(const Step& step, std::span<const TensorPtr> inputs, const Domain& domain);

  const BlockKernels& kernels() const { return kernels_; }
  /// Whether a sparse input can lack an entry of the driver.
  bool searches() const { return searches_; }
  /// For each cell.
  std::uint64_t bytesRead() const { return bytesRead_; }
  std::uint64_t flops() const { return flops_; }

  Registers makeRegisters() const;
  /// The values at the cells of `registers.block`. They are in `out`, if that is given.
  const double* run(Registers& registers, double* out = nullptr) const;
  /// The sum of a block's results.
  double total(Registers& registers) const;

 private:
  enum class Code {
    Number,
    InOrder,
    OfEntries,
    Gather,
    Search,
    Dot,
    Binary,
    Power,
    Function,
    Nonzero
  };

  struct Instruction {
    Code code;
    std::size_t a = 0;  ///< An earlier instruction, or an input.
    std::size_t b = 0;
    double number = 0;
    BlockKernels::Binary binary = nullptr;
    Function function = Function::Abs;
    std::vector<std::size_t> inputs{};  ///< Of a dot product.
  };

  struct Input {
    const SparseTensor& tensor;
    Strides strides;
    std::vector<std::size_t> places;
  };

  std::size_t add(Instruction instruction);
  std::size_t binary(BlockKernels::Binary operation, std::size_t a, std::size_t b);
  std::size_t compile(const Node& node);
  std::size_t compileAnew(const Node& node);
  std::size_t compileInput(std::size_t input);
  std::size_t compileProduct(const Nodes& factors);
  std::size_t compilePower(const Node& base, const Node& exponent);
  void runFirst(std::size_t instructions, Registers& registers, double* out) const;
  void runDot(const Instruction& instruction, Registers& registers, double* out) const;

  const Step& step_;
  const Domain& domain_;
  BlockKernels kernels_ = blockKernels();
  std::vector<Input> inputs_;
  std::vector<Instruction> instructions_;
  std::unordered_map<Key, std::size_t> compiled_;
  std::size_t result_ = 0;
  bool searches_ = false;
  std::uint64_t bytesRead_ = 0;
  std::uint64_t flops_ = 0;
};

}  // namespace fibra::expression
