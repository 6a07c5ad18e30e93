#pragma once

#include <QWidget>
#include <functional>

#include "fibra/table/preview.hpp"

class QBoxLayout;
class QComboBox;
class QPushButton;

/// The parts of the import dialog that are lists of rows.
namespace fibra::gui {

using Columns = std::vector<table::ColumnPreview>;

/// The place of the column with this heading or number, or −1.
int placeOf(const Columns& columns, const std::string& name);
/// Offers the columns with their names as data. One that the table lacks stays, marked as missing.
void listColumns(QComboBox* list, const Columns& columns, const std::string& chosen);
QComboBox* columnList(const Columns& columns, const std::string& chosen);

/// Rows of editors, above a button that adds one.
class RowList : public QWidget {
 public:
  /// Called after each change by the user.
  std::function<void()> edited;

 protected:
  RowList(const QString& noun, const QString& addText);

  virtual int count() const = 0;
  virtual void fillRow(int row) = 0;
  virtual void append() = 0;
  virtual bool canAppend() const { return true; }

  /// Makes the rows afresh. The keyboard stays where it was, or goes to the part named.
  void rebuild(const QString& focus = {});
  void changed(const QString& focus = {});
  /// "Mode 2 column": a part's object name and accessible name.
  QString nameOf(int row, const char* part) const;
  /// These add to the row that is being filled.
  void addPart(QWidget* widget, const char* part, int stretch = 0);
  void addButton(const char* icon, const char* part, bool enabled,
                 const std::function<void()>& action);
  /// `chosen` gets the data of the option that the user picks.
  void addList(QComboBox* list, const char* part, int stretch,
               const std::function<void(const QVariant&)>& chosen);

 private:
  QString noun_;
  QBoxLayout* rows_;
  QPushButton* add_;
  QBoxLayout* filling_ = nullptr;
  QWidget* last_ = nullptr;  ///< In the order of the Tab key.
};

class FileList : public RowList {
 public:
  explicit FileList(std::vector<std::filesystem::path>& files);
  /// Asks for table files, and hands them over with absolute paths.
  static void choose(QWidget* parent, const std::function<void(const QStringList&)>& then);

 private:
  int count() const override;
  void fillRow(int row) override;
  void append() override;

  std::vector<std::filesystem::path>& files_;
  bool unfolded_ = false;
};

class ModeList : public RowList {
 public:
  ModeList(std::vector<table::ModeSpec>& modes, const Columns& columns);
  using RowList::rebuild;
  /// Adds the column as a mode, or removes the modes made of it.
  void toggle(int column);

 private:
  int count() const override { return static_cast<int>(modes_.size()); }
  void fillRow(int row) override;
  void append() override;
  bool canAppend() const override;
  void addColumnAndBins(int row);
  void addSharing(int row);

  std::vector<table::ModeSpec>& modes_;
  const Columns& columns_;
};

class FilterList : public RowList {
 public:
  FilterList(std::vector<table::Filter>& filters, const Columns& columns);
  using RowList::rebuild;

 private:
  int count() const override { return static_cast<int>(filters_.size()); }
  void fillRow(int row) override;
  void append() override;
  bool canAppend() const override { return !columns_.empty(); }

  std::vector<table::Filter>& filters_;
  const Columns& columns_;
};

}  // namespace fibra::gui
