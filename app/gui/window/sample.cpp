#include "fibra/gui/window/sample.hpp"

#include <QDir>
#include <QTemporaryDir>

#include "fibra/gui/plots/text.hpp"
#include "fibra/operations/data/read_operation.hpp"

namespace fibra::gui {

Item readSample(const Job& job) {
  // The reader takes a path, and finds the label files beside it.
  const QTemporaryDir folder;
  for (const QFileInfo& file : QDir(":/sample").entryInfoList()) {
    if (!folder.isValid() || !QFile::copy(file.filePath(), folder.filePath(file.fileName()))) {
      throw Error("The sample cannot be unpacked into " + QDir::tempPath().toStdString() + ".");
    }
  }
  Item item = readItem(pathOf(folder.filePath("nycflights13.tns.gz")), {}, job);
  item.name = "NYC flights 2013";
  item.recipe = {};
  QFile credit(":/sample/CREDIT.txt");
  if (credit.open(QIODevice::ReadOnly))
    item.annotations.credit = credit.readAll().simplified().toStdString();
  return item;
}

}  // namespace fibra::gui
