#pragma once

#include "fibra/decompose/cp/fitting.hpp"

namespace fibra {

/// The best model so far. Its factors stay on the device for as long as there is room.
struct Leader {
  FitRun run;
  std::vector<Matrix> cosines;  ///< Between the columns of each mode.
  std::optional<bool> singular;
  StoredModel model;

  /// A copy in main memory, to resume from.
  CpModel stored(const Modes& modes) const;
};

/// One CP fit at the options' rank: it races the starts, reseeds the leader, and finishes it.
class CpSearch {
 public:
  CpSearch(CpFitting& fitting, const CpProblem& problem, const Job& job);

  Leader find();
  /// Goes on from `stored`, a model like that of `before`, on data or with a ridge that has
  /// changed.
  Leader refit(CpModel stored, const FitRun& before);

 private:
  struct OtherStart {
    double objective;
    CpModel sketch;
  };

  /// Makes the fitting's model the leader.
  void lead(FitRun run, bool lasting);
  /// The leader's run, where another model has taken the place of its start's.
  FitRun succeed(FitRun run) const;
  void race(const Leg& leg, double share, bool goesOn);
  void reseedLeader(const Leg& leg);
  void finishLeader(const Leg& leg);
  void compareStarts();
  CpModel sketchOf(const StoredModel& model) const;

  CpFitting& fitting_;
  CpProblem problem_;
  const Job& job_;
  Search search_;
  Leader leader_;
  std::vector<OtherStart> others_;
};

}  // namespace fibra
