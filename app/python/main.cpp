#include "fibra/base/error_text.hpp"
#include "fibra/base/system.hpp"
#include "fibra/python/bindings.hpp"

namespace fibra::python {
namespace {

/// The exceptions are the package's own, so that they have its name.
void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  const auto raise = [](const char* kind, const std::string& text, auto... more) {
    const nb::object type = nb::module_::import_("fibra.errors").attr(kind);
    PyErr_SetObject(
        type.ptr(),
        type(nb::bytes(text.data(), text.size()).attr("decode")("utf-8", "replace"), more...)
            .ptr());
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const NeedsChoice& question) {
    std::vector<std::string> options;
    for (const NeedsChoice::Option& option : question.options()) options.push_back(option.key);
    raise("NeedsChoice", question.what(), question.parameter(), options);
  } catch (const UsageError& error) {
    raise("UsageError", error.what());
  } catch (const DoesNotFit& error) {
    raise("DoesNotFit", error.what());
  } catch (const Error& error) {
    raise("Error", error.what());
  } catch (const std::system_error& error) {
    raise("Error", errorText(error));
  }
}

}  // namespace

Job Watched::job() {
  return {source_.get_token(), [this](const Progress& now) {
            const std::scoped_lock lock(mutex_);
            progress_ = now;
          }};
}

Progress Watched::progress() const {
  const std::scoped_lock lock(mutex_);
  return progress_;
}

std::string jsonOf(const Report& report) {
  std::string members;
  for (const Fact& fact : report.facts) {
    if (!fact.key.empty())
      members += (members.empty() ? "" : ",") + Json(fact.key).dump() + ':' + fact.json;
  }
  return '{' + members + '}';
}

}  // namespace fibra::python

// NOLINTNEXTLINE(readability-identifier-naming, performance-unnecessary-value-param)
NB_MODULE(_engine, module) {
  using namespace fibra::python;
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  module.attr("version") = fibra::version();
  nb::class_<Watched>(module, "Job")
      .def(nb::init())
      .def("stop", &Watched::stop)
      .def("progress", [](const Watched& watched) {
        const fibra::Progress now = watched.progress();
        return std::tuple(now.activity, now.fraction, now.secondsLeft);
      });
  bindItems(module);
  bindArrays(module);
  bindTables(module);
  bindProjects(module);
  bindOperations(module);
}
