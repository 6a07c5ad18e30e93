#pragma once

#include "fibra/operations/operation.hpp"

/// Operations that ask about a model, and change nothing.
namespace fibra {

Operation entriesOperation();
Operation residualsOperation();
Operation predictOperation();
Operation predictionsOperation();
Operation matchOperation();

/// `component`, which counts from 1.
Parameter componentParameter(const char* help);
/// The component, from 0, that a call names of its model. Throws if the model has none such.
std::size_t componentOf(const Call& call);
/// `--in`, which `parseSlices` reads.
Words slicesList(const char* help);

}  // namespace fibra
