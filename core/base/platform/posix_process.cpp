#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <system_error>

#include "fibra/base/child_process.hpp"
#include "fibra/base/trace.hpp"

#ifdef __APPLE__
extern "C" char** environ;
#endif

namespace fibra {
namespace {

constexpr int kPauseMilliseconds = 20;
constexpr double kSecondsToEnd = 5;
#ifdef __APPLE__
// The second keeps from the child what another thread has opened and not yet marked.
constexpr short kSpawnFlags = POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_CLOEXEC_DEFAULT;
constexpr int kSocketType = SOCK_STREAM;
#else
constexpr short kSpawnFlags = POSIX_SPAWN_SETPGROUP;
constexpr int kSocketType = SOCK_STREAM | SOCK_CLOEXEC;
#endif

/// Unlike a pipe, a socket can be written to without a signal when its reader has gone.
std::array<int, 2> makeChannel() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, kSocketType, 0, ends.data()) != 0)
    throw std::system_error(errno, std::generic_category());
  for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
  return ends;
}

}  // namespace

struct ChildProcess::Handles {
  pid_t id = 0;
  int channel = -1;
};

ChildProcess::ChildProcess(const std::vector<std::string>& words,
                           const std::vector<std::string>& defaults)
    : handles_(std::make_unique<Handles>()) {
  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t k = 0; k < words.size(); ++k) arguments[k] = const_cast<char*>(words[k].c_str());
  std::vector<char*> environment;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry)
    environment.push_back(*entry);
  for (const std::string& entry : defaults) {
    if (std::getenv(entry.substr(0, entry.find('=')).c_str()) == nullptr)
      environment.push_back(const_cast<char*>(entry.c_str()));
  }
  environment.push_back(nullptr);

  const std::array<int, 2> ends = makeChannel();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_adddup2(&actions, ends[1], stream);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, kSpawnFlags);
  const int failure = posix_spawnp(&handles_->id, arguments[0], &actions, &attributes,
                                   arguments.data(), environment.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  handles_->channel = ends[0];
  if (failure == 0) return;
  close(handles_->channel);
  throw std::system_error(failure, std::generic_category());
}

ChildProcess::~ChildProcess() {
  shutdown(handles_->channel, SHUT_WR);
  for (const Stopwatch watch; watch.seconds() < kSecondsToEnd && read();) {
  }
  if (!hasEnded()) {
    kill(-handles_->id, SIGKILL);
    waitpid(handles_->id, nullptr, 0);
  }
  close(handles_->channel);
}

bool ChildProcess::hasEnded() {
  if (int status = 0; !status_ && waitpid(handles_->id, &status, WNOHANG) != 0) status_ = status;
  return status_.has_value();
}

void ChildProcess::write(const std::string& text) const {
  send(handles_->channel, text.data(), text.size(), MSG_NOSIGNAL);
}

std::optional<std::string> ChildProcess::read() {
  const bool ended = hasEnded();
  pollfd wanted{handles_->channel, POLLIN, 0};
  if (poll(&wanted, 1, ended ? 0 : kPauseMilliseconds) > 0) {
    std::array<char, 4096> bytes{};
    const ssize_t count = recv(handles_->channel, bytes.data(), bytes.size(), 0);
    if (count > 0) return std::string(bytes.data(), count);
    if (!ended) poll(nullptr, 0, 1);  // It has closed its streams, and is about to end.
  }
  return ended ? std::nullopt : std::optional(std::string());
}

void ChildProcess::terminate() {
  if (!hasEnded()) kill(handles_->id, SIGTERM);
}

}  // namespace fibra
