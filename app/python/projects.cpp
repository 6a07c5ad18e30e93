#include "fibra/base/formatted.hpp"
#include "fibra/operations/data/read_operation.hpp"
#include "fibra/operations/files/export.hpp"
#include "fibra/operations/files/input_files.hpp"
#include "fibra/operations/findings/attributes.hpp"
#include "fibra/project/project_file.hpp"
#include "fibra/python/bindings.hpp"

namespace fibra::python {
namespace {

namespace fs = std::filesystem;

/// What a project has beside its items.
struct ProjectFile {
  fs::path path;
  FileStamp stamp;
  std::string viewState;
};

std::vector<NodePtr> nodesOf(const Assembly& assembly) {
  std::vector<NodePtr> nodes;
  for (const Item& item : assembly.project().items()) nodes.push_back(assembly.nodeOf(item.id));
  return nodes;
}

std::vector<NodePtr> withOrigins(const std::vector<NodePtr>& nodes) {
  Assembly assembly;
  for (const NodePtr& node : nodes) assembly.add(node);
  for (const Item& item : assembly.project().items())
    assembly.nodeOf(item.id)->item.name = item.name;
  return nodesOf(assembly);
}

std::vector<NodePtr> openInto(ProjectFile& file, const fs::path& path) {
  const OpenedProject opened = withoutGil([&] { return openProject(path); });
  file = {fs::absolute(path), opened.stamp, opened.project.viewState};
  return nodesOf(Assembly(opened.project));
}

std::vector<std::string> saveAs(ProjectFile& file, const std::vector<NodePtr>& nodes,
                                const fs::path& path, bool overwrite, Watched& watched) {
  if (!namesProject(path)) throw UsageError("A project's name ends in .fibra.");
  std::error_code absent;
  const bool own = fs::equivalent(path, file.path, absent);
  if (!own && !overwrite && fs::exists(path))
    throw Error(
        formatted("{} exists. Replace it with overwrite=True, or add to it with an item's save.",
                  path.string()));
  Assembly assembly;
  for (const NodePtr& node : nodes) assembly.add(node);
  Project project = assembly.project();
  project.viewState = file.viewState;
  const std::optional<FileStamp> expected =
      overwrite ? std::nullopt : std::optional(own ? file.stamp : FileStamp());
  const SavedProject saved =
      withoutGil([&] { return saveProject(project, path, expected, watched.job()); });
  file.path = fs::absolute(path);
  file.stamp = saved.stamp;
  return saved.warnings;
}

std::vector<std::string> saveItem(const NodePtr& node, const fs::path& path, Watched& watched) {
  Assembly assembly;
  const Item item = assembly.itemOf(node);
  const Project& project = assembly.project();
  return withoutGil([&] {
    if (namesProject(path)) return exportChain(item, project, path, watched.job());
    checkSpares(path, project);
    const Operation* maker = findOperation(item.recipe.operation);
    if (maker != nullptr && maker->write) return maker->write(item, path, watched.job());
    return exportItem(withInheritedAttributes(item, project), path, originsIn(project, item),
                      watched.job());
  });
}

/// The item, and all of the project that it lies in.
std::pair<NodePtr, std::vector<NodePtr>> load(const std::string& input, const std::string& accepts,
                                              Watched& watched) {
  const Wanted wanted = accepts == "model"    ? Wanted::Model
                        : accepts == "recipe" ? Wanted::Source
                                              : Wanted::Data;
  std::shared_ptr<const Project> project;
  const Item item =
      withoutGil([&] { return loadInput(input, wanted, {}, watched.job(), &project); });
  if (!project) return {std::make_shared<Node>(item), {}};
  const Assembly assembly(*project);
  return {assembly.nodeOf(item.id), nodesOf(assembly)};
}

}  // namespace

void bindProjects(nb::module_& module) {
  nb::class_<ProjectFile>(module, "ProjectFile")
      .def(nb::init())
      .def("open", openInto)
      .def("save", saveAs);
  module.def("with_origins", withOrigins).def("save_item", saveItem).def("load", load);
}

}  // namespace fibra::python
