#pragma once

#include "fibra/io/arrays/catalogue.hpp"

/// Labels and mode names among a file's arrays. Those that do not fit are passed over with a
/// warning.
namespace fibra::io {

/// `labels` may be null.
void attachLabels(ArrayReader& reader, Mode& mode, const StoredArray* labels);

/// With the group's `mode_names`, and its `labels_0`, `labels_1`, … or MATLAB's cell `labels`.
Modes modesIn(const Catalogue& catalogue, const std::string& group, const Shape& shape);

/// Whether the array is `labels_N_text` or `labels_N_lengths`, which can stand for `labels_N`.
bool isPackedLabels(std::string_view name);

bool hasNames(const Modes& modes);
std::vector<std::string> namesOf(const Modes& modes);

}  // namespace fibra::io
