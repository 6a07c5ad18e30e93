#include "fibra/gui/session/autosave_folder.hpp"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QSaveFile>
#include <QUuid>
#include <algorithm>

#include "fibra/gui/plots/text.hpp"

namespace fibra::gui {
namespace {

/// The note names the copy that counts. So one rename commits a copy, and one removal withdraws it
/// even where a file that is open cannot be removed.
constexpr const char* kNote = "note.json";

QString uniqueName() { return QUuid::createUuid().toString(QUuid::WithoutBraces); }

[[noreturn]] void failToWrite(const QString& path, const QString& cause) {
  throw Error(
      QString("Cannot write %1: %2.").arg(QDir::toNativeSeparators(path), cause).toStdString());
}

}  // namespace

AutosaveFolder::AutosaveFolder(const QString& root) : AutosaveFolder(root, uniqueName()) {}

AutosaveFolder::AutosaveFolder(const QString& root, const QString& name)
    : folder_(root + '/' + name), lock_(folder_.path() + ".lock") {
  lock_.setStaleLockTime(0);  // A lock is stale when its program has ended, and never by its age.
}

std::vector<std::shared_ptr<AutosaveFolder>> AutosaveFolder::takeAbandoned(const QString& root) {
  std::vector<std::shared_ptr<AutosaveFolder>> found;
  for (const QString& name : QDir(root).entryList(QDir::Dirs | QDir::NoSymLinks)) {
    if (QUuid::fromString(name).isNull()) continue;
    const std::shared_ptr<AutosaveFolder> folder(new AutosaveFolder(root, name));
    if (!folder->lock()) continue;
    if (folder->readNote()) {
      found.push_back(folder);
    } else {
      folder->remove();
    }
  }
  std::ranges::sort(found,
                    [](const auto& a, const auto& b) { return a->note_.time > b->note_.time; });
  return found;
}

bool AutosaveFolder::lock() {
  if (lock_.isLocked() || lock_.tryLock()) return true;
  // A power cut can leave a lock without its owner's name. One that is held cannot be removed.
  return !lock_.getLockInfo(nullptr, nullptr, nullptr) && lock_.removeStaleLockFile() &&
         lock_.tryLock();
}

bool AutosaveFolder::readNote() {
  QFile file(folder_.filePath(kNote));
  if (!file.exists()) return false;
  const QJsonObject json =
      QJsonDocument::fromJson(file.open(QIODevice::ReadOnly) ? file.readAll() : "").object();
  note_ = {json["original"].toString(),
           {},
           json["items"].toVariant().toStringList(),
           QDateTime::fromString(json["time"].toString(), Qt::ISODateWithMs).toLocalTime()};
  if (json.contains("size")) {
    using Time = std::filesystem::file_time_type;
    note_.stamp = {Time(Time::duration(json["modified"].toInteger())),
                   static_cast<std::uintmax_t>(json["size"].toInteger())};
  }
  // The work is worth offering even if its note is damaged.
  if (!note_.time.isValid()) note_.time = QFileInfo(file).lastModified();
  const QStringList copies = folder_.entryList({"*.fibra"}, QDir::Files, QDir::Time);
  copy_ = copies.contains(json["copy"].toString()) ? json["copy"].toString() : copies.value(0);
  return true;
}

void AutosaveFolder::writeNote(const AutosaveNote& note, const QString& copy) const {
  QJsonObject json{{"copy", copy},
                   {"original", note.original},
                   {"items", QJsonArray::fromStringList(note.items)},
                   {"time", note.time.toUTC().toString(Qt::ISODateWithMs)}};
  if (note.stamp) {
    json["modified"] = static_cast<qint64>(note.stamp->modified.time_since_epoch().count());
    json["size"] = static_cast<qint64>(note.stamp->size);
  }
  QSaveFile file(folder_.filePath(kNote));
  if (!file.open(QIODevice::WriteOnly) || file.write(QJsonDocument(json).toJson()) < 0 ||
      !file.commit())
    failToWrite(file.fileName(), file.errorString());
}

std::uintmax_t AutosaveFolder::write(const Project& project, const AutosaveNote& note,
                                     const Job& job) {
  const QString root = QFileInfo(path()).path();
  // The lock comes first, or another Fibra that starts now would clear the folder away.
  if (!QDir().mkpath(root) || !lock() || !QDir().mkpath(path()))
    failToWrite(root, "the folder cannot be made, is read-only or is full");
  QFile::setPermissions(path(), QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
  removeOtherFiles();
  const QString copy = uniqueName() + ".fibra";
  const FileStamp stamp = saveProject(project, pathOf(folder_.filePath(copy)), {}, job).stamp;
  writeNote(note, copy);
  note_ = note;
  copy_ = copy;
  removeOtherFiles();
  return stamp.size;
}

void AutosaveFolder::removeOtherFiles() const {
  for (const QString& name : QDir(path()).entryList(QDir::Files | QDir::Hidden)) {
    if (name != kNote && name != copy_ && name != openedCopy_)
      QFile::remove(folder_.filePath(name));
  }
}

Project AutosaveFolder::open() {
  if (copy_.isEmpty())
    throw Error("The project is missing from " + QDir::toNativeSeparators(path()).toStdString() +
                '.');
  openedCopy_ = copy_;
  return openProject(pathOf(folder_.filePath(copy_))).project;
}

void AutosaveFolder::remove() {
  QFile::remove(folder_.filePath(kNote));
  folder_.removeRecursively();
  lock_.unlock();
}

}  // namespace fibra::gui
