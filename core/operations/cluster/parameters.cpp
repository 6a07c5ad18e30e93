#include "fibra/operations/cluster/parameters.hpp"

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/operations/fit/fitting.hpp"

namespace fibra {

std::vector<Parameter> withClusterParameters(std::vector<Parameter> own, const Arguments& arguments,
                                             bool product) {
  using enum ParameterType;
  own.insert(own.end(),
             {{.name = "processes",
               .type = Integer,
               .label = "Processes",
               .help = "Divide the job among this many MPI processes, one for each GPU if there "
                       "are GPUs.",
               .minimum = 1,
               .maximum = 4096,
               .advanced = true},
              {.name = "hostfile",
               .type = File,
               .label = "Host file",
               .help = "The computers that the processes run on, as mpirun reads them. Unless "
                       "set: this one.",
               .advanced = true},
              {.name = "control-port",
               .type = Choice,
               .label = "Control port",
               .help = "On one computer: whether the network may reach mpirun's port, which asks "
                       "for no password. Unless set: closed.",
               .choices = {{"closed", "Closed"}, {"open", "Open to the network"}},
               .advanced = true},
              {.name = "schedule",
               .type = Choice,
               .label = "Schedule",
               .help = "Which process computes each product of two tiles. Unless set: automatic, "
                       "by a cost model.",
               .choices = {{"auto", "Automatic"},
                           {"stationary-c", "Stationary C"},
                           {"stationary-a", "Stationary A"},
                           {"stationary-b", "Stationary B"},
                           {"steal", "Work stealing"},
                           {"steal-local", "Locality-aware stealing"},
                           {"summa", "SUMMA (bulk-synchronous)"}},
               .advanced = true}});
  if (!product) own.back().idle = "with this method";
  if (product)
    own.insert(
        own.end(),
        {{.name = "grid",
          .type = Text,
          .label = "Grid",
          .help = "The processes as rows and columns, such as 2x3. Unless set: by the cost "
                  "model.",
          .advanced = true},
         {.name = "fetch",
          .type = Choice,
          .label = "Fetch",
          .help = "What a process takes of another's tile of B. Unless set: the rows that it "
                  "needs.",
          .choices = {{"rows", "Needed rows"}, {"tiles", "Whole tiles"}},
          .advanced = true}});
  for (Parameter& parameter : own) {
    if (isClusterParameter(parameter.name) && parameter.name != "processes" &&
        parameter.name != "hostfile" && !arguments.contains("processes"))
      parameter.idle = "without --processes";
  }
  return own;
}

bool isClusterParameter(std::string_view name) {
  return name == "processes" || name == "hostfile" || name == "schedule" || name == "grid" ||
         name == "fetch" || name == "control-port";
}

int processesOf(const Arguments& arguments) {
  const auto processes = argument<std::int64_t>(arguments, "processes");
  if (!processes && arguments.contains("hostfile"))
    throw UsageError("A host file needs the number of processes (--processes).");
  return static_cast<int>(processes.value_or(0));
}

int gridRowsOf(const Arguments& arguments) {
  const auto text = argument<std::string>(arguments, "grid");
  if (!text) return 0;
  const Shape grid = parseRanks(lowerCase(*text), 'x').value_or(Shape());
  const int processes = processesOf(arguments);
  if (grid.size() != 2 || cellsOf(grid) != static_cast<std::uint64_t>(processes)) {
    throw UsageError(formatted(
        "Grid (--grid) must be rows and columns whose product is the number of processes, such "
        "as {}x1, but is \"{}\".",
        processes, *text));
  }
  return static_cast<int>(grid[0]);
}

}  // namespace fibra
