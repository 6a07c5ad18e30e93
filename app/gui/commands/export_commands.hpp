#pragma once

#include "fibra/gui/commands/figure_file.hpp"
#include "fibra/gui/session/document.hpp"
#include "fibra/gui/session/jobs.hpp"
#include "fibra/gui/views/view.hpp"

namespace fibra::gui {

/// Saves items, tables, figures and reports. All of it returns at once.
class ExportCommands {
 public:
  ExportCommands(QWidget* window, const Document& document, Jobs& jobs)
      : window_(window), document_(document), jobs_(jobs) {}

  void exportItem(const Item& item);
  void exportTable(const Table& table, const QString& name);
  void exportFigure(const ShownPlot& plot);
  void exportReport(const Item& model);

 private:
  void startExport(const Item& item, const QString& path, bool unknownAsZero);
  void chooseAndWrite(const QString& filter, const QString& name,
                      const std::function<QByteArray(const Job&)>& bytes);

  QWidget* window_;
  const Document& document_;
  Jobs& jobs_;
  Arguments lastChoices_;
};

}  // namespace fibra::gui
