#pragma once

#include <QDeadlineTimer>
#include <QThreadPool>
#include <QTimer>
#include <chrono>
#include <stop_token>

#include "fibra/gui/session/autosave_folder.hpp"

namespace fibra::gui {

class Document;
class Jobs;

/// How long the disk is left alone after an autosave of this size and duration.
std::chrono::milliseconds restAfterAutosave(std::uintmax_t bytes, double seconds);

/// Keeps a copy of the document while it has unsaved changes. All files are handled on a thread of
/// its own, in the order asked. The copy outlives this object unless it is discarded.
class Autosave : public QObject {
  Q_OBJECT

 public:
  using Folder = std::shared_ptr<AutosaveFolder>;

  Autosave(Document& document, const Jobs& jobs, QString root);
  ~Autosave() override;

  /// The user has given up the changes.
  void discard();
  /// Hands `then` the autosaves that no running Fibra holds. They are held until it lets them go.
  void findAbandoned(const std::function<void(const std::vector<Folder>&)>& then);
  void remove(const Folder& abandoned);
  /// Makes the folder's project the document's, as unsaved, and goes on in that folder.
  void adopt(const Folder& abandoned, Project project);

 signals:
  /// The time of the copy. It is invalid when there no longer is one.
  void kept(const QDateTime& time);
  void failed(const QString& reason);

 private:
  void follow();
  void write();
  void finish(const QDateTime& time, const QString& problem, std::chrono::milliseconds rest);

  Document& document_;
  const Jobs& jobs_;
  QString root_;
  Folder folder_;
  std::optional<int> revision_;  ///< That of the copy, or of the one being written.
  bool writing_ = false;
  QDeadlineTimer rest_;
  QTimer due_;
  std::stop_source stop_;
  QThreadPool disk_;
};

}  // namespace fibra::gui
