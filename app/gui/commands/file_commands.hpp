#pragma once

#include <QStringList>

#include "fibra/gui/session/document.hpp"
#include "fibra/gui/session/runner.hpp"

namespace fibra::gui {

/// Opening and saving, with the questions that they raise. All of it returns at once.
class FileCommands : public QObject {
  Q_OBJECT

 public:
  FileCommands(QWidget* window, Document& document, Jobs& jobs, Runner& runner);

  void newProject();
  void chooseAndOpen();
  void chooseAndOpenWithOptions();
  void chooseModelFor(const Item& data);
  /// Data and models join the project. A project among the files first replaces the open one.
  void open(const QStringList& paths);
  /// Asks for the reading options, starting from `arguments`.
  void openWithOptions(const QString& path, const Arguments& arguments = {});
  void openSample(Item (*reader)(const Job&));
  /// Runs `then` once the files that the item was made from are at hand. It asks for those that
  /// have moved.
  void findSources(const Item& item, const std::function<void(const Item&)>& then);

  /// `then` runs only if the project does get saved.
  void save(const Completion& then = {});
  void saveAs(const Completion& then = {});

  /// Whether leaving the project now would lose nothing.
  bool canLeave() const;
  /// Runs `then` once the user has saved, or given up, whatever leaving would lose.
  void confirmLeaving(const Completion& then);

 signals:
  /// These files are for importing, not for opening.
  void tablesChosen(const QStringList& paths);
  /// The file has been opened or saved.
  void fileUsed(const QString& path);

 private:
  struct Reading {
    QString path;
    Arguments arguments{};
    std::optional<Item> data{};  ///< Set if the file is to hold a model of this.
  };

  void read(const Reading& reading);
  void askHowToRead(const Reading& reading, const NeedsChoice& question);
  /// Adds the models that have been read, each beneath its data set if it has one.
  void placeModels();
  void openProjectFile(const QString& path, const Completion& then);
  void saveTo(const QString& path, const std::optional<FileStamp>& expected,
              const Completion& then);
  void askAboutChangedFile(const QString& path, const Completion& then);

  QWidget* window_;
  Document& document_;
  Jobs& jobs_;
  Runner& runner_;
  /// Models and their files. They wait for data that is being opened with them.
  std::vector<std::pair<Item, QString>> unplaced_;
  Completion afterSave_;  ///< Waits for the save that is running.
};

}  // namespace fibra::gui
