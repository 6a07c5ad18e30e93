#include "fibra/operations/report.hpp"

namespace fibra {

std::span<const Key> sharedKeys() {
  static constexpr Key kKeys[] = {
      {"warnings", "A list of strings. Every object has it"},
      {"seconds",
       "Of a command that reads or computes: `read`, `prepare`, `compute` and `total`. For `eval`, "
       "`prepare` is the time of sketching and planning. Only `total` includes starting processes "
       "and collecting their result"},
      {"kind", "`tensor`, or the kind of model"},
      {"shape", "The length of each mode. It is `[]` for a number"},
      {"modes",
       "Each has `name`, `length` and `labelled`, and where they are known `kind` and `unit`"},
      {"entries, sum, norm",
       "Of a data set. For a CP model, `info` and `convert` give the sum and the norm of the "
       "tensor that it stands for, and the count of the numbers that it holds"},
      {"minimum, maximum, non_finite",
       "Of a data set: the range of its finite values, and how many are NaN or infinite"},
      {"density", "The share of the cells that have an entry"},
      {"format, duplicates, index_base",
       "How a data set was read: the format, the entries that were summed, and 0 or 1"},
      {"absent", "What a cell without an entry stands for: `zero` or `unknown`"},
      {"value", "Of a result that is one number"},
      {"rank, weights",
       "Of a CP model. A fitted one's weights fall, and its columns have unit 2-norm, or for "
       "`poisson` unit sum, unless modes are fixed"},
      {"ranks",
       "Of a model with a rank for each mode. Of a sweep: for each `rank` its `fit`, `iterations`, "
       "`start_fits`, `warnings` and diagnostics"},
      {"suggested_rank, reason", "Of a sweep. The rank is null where none stands above noise"},
      {"method", "Of a fitted CP model"},
      {"fit, variance_explained",
       "1 − ‖X − M‖/‖X‖, and 1 − ‖X − M‖²/‖X‖². With `--data`, a model that was read has `fit`"},
      {"deviance_explained",
       "For every loss but least squares: the share of the rank-1 model's deviance that the model "
       "removes"},
      {"iterations, stop",
       "How many the kept start took, and `converged`, `iteration-limit` or `stopped`"},
      {"fits, iteration_seconds", "For each iteration"},
      {"start_fits", "For each start, where it ended or was dropped"},
      {"starts_agreed, search",
       "Unless plain: the starts that came to the kept model, and the `iterations` of the whole "
       "search, its `reseedings`, and how many of those `helped`"},
      {"ridge", "Of a CP model with unknown cells: the one that was given or chosen"},
      {"loss_shape", "The negative binomial's dispersion r, or Huber's threshold"},
      {"constraints", "Each one's `kind`, `mode` and `strength`"},
      {"coupled",
       "For the data and each coupled data set: its `name`, `weight` and `variance_explained`. The "
       "fit's own figures are of all together"},
      {"degenerate, core_consistency, stability, split_half",
       "The diagnostics of a fitted CP model. A number is null where there is none"},
      {"log_likelihood, log_likelihoods, start_log_likelihoods, inner_iterations", "For `poisson`"},
      {"held_out_error, held_out_error_of_mean, held_out_entries", "With `--holdout`"},
      {"device, device_name",
       "`cpu` or `gpu`, and its description. For `eval` it is `gpu` if a step ran there"},
      {"device_reason, device_estimate",
       "Why it ran there, and the seconds that `auto` expected on the `cpu` and the `gpu`, each "
       "where it has one"},
      {"kernel, layout, streamed", "How a product or a fit was computed"},
      {"plan",
       "Of `eval`: `written`, `rewritten`, `rewrites`, `replans`, `refusal` (null if it can run), "
       "`peak_bytes`, `device_name`, `plan_seconds`, `compute_seconds`, and `steps`, of which the "
       "last is the result. Each has `name`, `origin` (`operand`, `computed` or `reused`), "
       "`formula`, `kernel`, `device`, `streamed`, `inputs` (places in `steps`), `shape`, `dense`, "
       "`basis`, and `estimate` and `real` (or null), each with `entries`, `bytes` and `seconds`"},
      {"bytes_moved, schedule", "With `--processes`. Only a product has a schedule"},
      {"cluster",
       "With `--processes`: `grid`, `schedule`, `reason` (why the cost model picked them), `bytes` "
       "(from each process to each), `predicted_bytes`, `setup_bytes`, and `processes`, each with "
       "`host`, `device`, `compute_seconds`, `transfer_seconds`, `wait_seconds`, `products`, "
       "`stolen` and `peak_bytes`"},
      {"comparison",
       "With `--compare`: for each run `device`, `precision` and `variant`, and then either "
       "`prepare`, `compute`, `difference` and `agrees`, or `problem`"},

  };
  return kKeys;
}

}  // namespace fibra
