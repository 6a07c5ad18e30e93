#pragma once

#include "fibra/io/read.hpp"
#include "fibra/io/text_input.hpp"

/// One reader for each text format. Each starts at the top of the file.
namespace fibra::io {

bool isMatrixMarket(TextInput& input);
ReadResult readMatrixMarket(TextInput& input, const ReadOptions& options, const Job& job);

bool isTensorToolbox(TextInput& input);
ReadResult readTensorToolbox(TextInput& input, const ReadOptions& options, const Job& job);

bool isDlmc(TextInput& input);
ReadResult readDlmc(TextInput& input, const Job& job);

ReadResult readFrostt(TextInput& input, const ReadOptions& options, const Job& job);

}  // namespace fibra::io
