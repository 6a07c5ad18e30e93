#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace fibra {

/// A program that is started without a shell, in a process group of its own, so that Ctrl+C reaches
/// only its parent. Its input ends when the parent ends, however that happens. On Windows it is
/// then killed, with all that it has started.
class ChildProcess {
 public:
  /// `words[0]` is a path, or a name to look for on the PATH. Each of `defaults`, "NAME=value",
  /// joins the environment unless that has the name. Throws `std::system_error`.
  explicit ChildProcess(const std::vector<std::string>& words,
                        const std::vector<std::string>& defaults = {});
  /// Ends its input, waits a few seconds for it to end, and then kills it.
  ~ChildProcess();
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  /// Does nothing if it has ended.
  void write(const std::string& text) const;
  /// What it has printed to either stream since the last call, for which this waits a moment.
  /// Nothing once it has ended and all has been read.
  std::optional<std::string> read();
  /// Asks it to end. Windows cannot ask, and kills it.
  void terminate();
  /// Once `read` has given nothing: whether it ended with status 0.
  bool succeeded() const { return status_ == 0; }

 private:
  struct Handles;

  bool hasEnded();

  std::unique_ptr<Handles> handles_;
  std::optional<int> status_;
};

}  // namespace fibra
