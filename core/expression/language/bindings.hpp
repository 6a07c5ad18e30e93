#pragma once

#include <map>

#include "fibra/expression/language/index_variables.hpp"
#include "fibra/expression/language/operands.hpp"
#include "fibra/expression/language/syntax.hpp"

namespace fibra::expression {

/// How one mode of an operand meets what stands for it between the brackets.
struct Slot {
  IndexVariable own;  ///< The operand's.
  /// Unless that is the index itself: ones that lead from it to the index, or pick out one label.
  std::optional<Part> map{};
  IndexVariables mapVariables{};
  bool lacksLabels = false;  ///< The index runs over labels that the mode does not have.
};

/// The indices of one statement. Each runs over the labels of all the modes that it joins, which
/// only a whole reading finds. So a statement is read twice.
class Bindings {
 public:
  Bindings(std::string_view text, std::vector<std::string>& warnings)
      : text_(text), warnings_(warnings) {}

  /// Whether this is the first reading, whose slots are no more than placeholders.
  bool surveying() const { return surveying_; }
  void readAgain();

  /// `operand` is for messages. Throws `ExpressionError`.
  Slot bind(const Word& index, const Mode& mode, const std::string& operand);

  struct Binding {
    std::string name;
    IndexVariable variable;
    std::size_t firstUse;  ///< In the text.
  };
  /// Null outside its scope.
  const Binding* find(const std::string& name) const;
  const Mode& modeOf(const Binding& binding) const { return joined_.at(binding.firstUse).mode; }

  /// Ends the scope of the indices that `isSummed`, and returns their variables.
  IndexVariables close(const std::function<bool(const std::string&)>& isSummed);

 private:
  /// The modes that an index has joined so far, and operands that stand for them in messages.
  struct Joined {
    Mode mode;
    std::string first;
    std::string labelled{};
    std::string unlabelled{};
    bool reordered = false;  ///< Some have different labels.
  };

  void join(Joined& joined, const Word& index, const Mode& mode, const std::string& operand);
  Slot select(const Word& label, const Mode& mode) const;

  std::string_view text_;
  std::vector<std::string>& warnings_;
  bool surveying_ = true;
  std::vector<Binding> open_;
  std::map<std::size_t, Joined> joined_;  ///< By first use.
};

}  // namespace fibra::expression
