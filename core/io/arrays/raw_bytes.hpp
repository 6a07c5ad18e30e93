#pragma once

#include <fstream>

#include "fibra/io/binary/byte_input.hpp"

namespace fibra::io {

/// A plain file from some place on. After each `run` bytes it skips to the next `step`.
class RawBytes final : public ByteInput {
 public:
  RawBytes(const std::filesystem::path& path, std::uint64_t start, std::uint64_t run = UINT64_MAX,
           std::uint64_t step = 0)
      : file_(path, std::ios::binary), start_(start), run_(run), step_(step) {
    file_.seekg(static_cast<std::streamoff>(start));
  }

 private:
  std::size_t read(char* bytes, std::size_t count) override {
    std::size_t filled = 0;
    while (filled < count && file_ && run_ > 0) {
      file_.read(bytes + filled, static_cast<std::streamsize>(
                                     std::min<std::uint64_t>(count - filled, run_ - taken_)));
      filled += file_.gcount();
      taken_ += file_.gcount();
      if (taken_ < run_) continue;
      taken_ = 0;
      file_.seekg(static_cast<std::streamoff>(start_ += step_));
    }
    return filled;
  }

  std::ifstream file_;
  std::uint64_t start_;
  std::uint64_t run_;
  std::uint64_t step_;
  std::uint64_t taken_ = 0;  ///< Of the present run.
};

}  // namespace fibra::io
