#include "fibra/gui/window/sample.hpp"

#include <QDir>
#include <QStandardPaths>

#include "fibra/gui/plots/text.hpp"
#include "fibra/operations/data/import_operation.hpp"
#include "fibra/operations/data/read_operation.hpp"
#include "fibra/table/attributes/attributes.hpp"

namespace fibra::gui {

namespace {

/// It lasts, so that a sample's commands and scripts can name its files.
QString folderFor(const QString& sample) {
  return QStandardPaths::writableLocation(QStandardPaths::AppLocalDataLocation) + '/' + sample;
}

/// Readers take paths. Returns the credit.
std::string unpack(const QString& sample, const QDir& folder) {
  for (const QFileInfo& file : QDir(sample).entryInfoList(QDir::Files)) {
    const QString copy = folder.filePath(file.fileName());
    if (!QFile::exists(copy) && (!folder.mkpath(".") || !QFile::copy(file.filePath(), copy)))
      throw Error("The sample cannot be unpacked into " + folder.path().toStdString() + ".");
  }
  QFile credit(sample + "/CREDIT.txt");
  return credit.open(QIODevice::ReadOnly) ? credit.readAll().simplified().toStdString() : "";
}

}  // namespace

Item readSample(const Job& job) {
  const QDir folder = folderFor("flights");
  const std::string credit = unpack(":/sample", folder);
  Item item = readItem(pathOf(folder.filePath("nycflights13.tns.gz")), {}, job);
  item.name = "NYC flights 2013";
  item.annotations.credit = credit;
  return item;
}

Item readSerologySample(const Job& job) {
  const QString place = folderFor("serology");
  const std::string credit = unpack(":/sample/serology", place);
  const std::filesystem::path folder = pathOf(place);
  Item item = runImport({{folder / "data-luminex.csv", folder / "data-luminex-igg.csv"},
                         {{"subject"}},
                         {},
                         {{"columns-as", "receptor,antigen"},
                          {"split", "."},
                          {"split-labels", (folder / "meta-detections.csv").string()}}},
                        job);
  item.name = "Serology";
  item.annotations.credit = credit;
  item.addAttributes(
      table::joinTable({{folder / "meta-subjects.csv"}}, item.modes(), 0, "subject", {}, job)
          .attributes);
  item.addAmendments({{"annotate",
                       "",
                       {{"mode", "subject"}, {"key", "subject"}},
                       {},
                       {{"table", {(folder / "meta-subjects.csv").string()}}}}});
  return item;
}

}  // namespace fibra::gui
