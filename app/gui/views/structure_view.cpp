#include "fibra/gui/views/list_view.hpp"
#include "fibra/operations/data/structure_operation.hpp"

namespace fibra::gui {
namespace {

class StructureView : public ListView {
 public:
  using ListView::ListView;

  std::vector<Control> controls() const override {
    std::vector all{whatControl()};
    if (all[0].current == Layouts) all.push_back(rankControl());
    if (all[0].current == Labels) all.push_back(modeControl("mode", "Of", 0));
    return all;
  }

  QString hint() const override {
    return "How the entries lie, as storage formats and kernels feel it.";
  }

  Task prepare(const Frame& /*frame*/) override {
    const qint64 what = whatControl().current;
    const qint64 mode = modeControl("mode", {}, 0).current;
    const int rank = rankControl().options[rankControl().current].toInt();
    return listTask({what, mode, rank}, [=, data = subject()](const Job& job) {
      const SparseTensor& tensor = *data->tensor;
      switch (what) {
        case Fibres:
          return fibreTable(tensor, job);
        case Tiles:
          return tileTable(tensor, job);
        case Labels:
          return positionTable(tensor.modes(), mode, data->attributes[mode]);
        case Layouts:
          return layoutTable(tensor, rank, *data->relatives.devices, job);
        default:
          return storageTable(tensor, {}, job);
      }
    });
  }

 private:
  enum What { Formats, Fibres, Tiles, Labels, Layouts };

  Control whatControl() const {
    QStringList options{"formats", "fibres", "tiles", "labels"};
    if (subject()->relatives.devices) options << "layouts";
    return control("what", "Show", options);
  }

  Control rankControl() const {
    return control("rank", "Rank", {"4", "8", "16", "32", "64", "128"}, 2);
  }
};

}  // namespace

std::unique_ptr<View> makeStructureView(SubjectPtr subject, QJsonObject state) {
  return std::make_unique<StructureView>(std::move(subject), std::move(state));
}

}  // namespace fibra::gui
