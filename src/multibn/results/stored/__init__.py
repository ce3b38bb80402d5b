"""A result on disk: result.json, and the folder around it.

The keys of result.json:

- `format_version`: 3.
- `method`, `seed`, `options`: How it was learned. Your own learner's options are under `extra`, by
  type alone if JSON cannot hold them.
- `variables`, `kinds`, `states`, `cuts`: Sorted names, their kinds, the states of discrete
  variables, and the cut points of binned variables.
- `reading`: The context columns, each variable's `transforms` (and `transform`, if all share one),
  `ranks` and the other things needed to read further rows alike.
- `contexts`, `rows`, `targets`, `soft_targets`: Each context's name, row count and interventions.
- `found_targets`: Each context's undeclared targets, or `null` if none were looked for.
- `metagraph`: `[context, context, weight]` for each link. Past 200,000 links, arrays packed like
  `training`: `ends` (int16 positions in `contexts`, the first ends and then the second) and
  `weights` (float64, or `null` for all 1).
- `strength`: `null`, or the rows that the prior of a posterior is worth. Its draws are then stored
  as a bootstrap's resamples are.
- `shared`, `feedback`, `sharing`: Whether there is one graph, whether it may have cycles, and the
  decay at which contexts borrowed counts.
- `factors`: `null`, or the factors' `loadings` and `leverages` by variable, and their correlations
  with the columns in `totals`. `parameters` then has each factor as a variable.
- `graphs`: For each graph, `edges` as `[from, to, directed]`, `dag` as `[from, to]`, and the curves
  and interactions in `terms` as `[child, parent, parent, knots]`.
- `confidence`: `null`, or lists of `[from, to, share]`: `adjacency` and `direction` for each graph,
  and `difference` for each link. Zeros are left out. If over a million pairs have an edge at either
  end of a link in some resample, `difference` holds only the rows of differences.csv.
- `parameters`: For each context and variable: `mechanism`, `parents`, and that mechanism's keys as
  below. With a shared graph, a context lists only its departures from `all`.
- `training`: `null`, or the rows in `values`: base64 of a zlib-compressed array, variable by
  variable, with the contexts in order. Cells are little-endian float64 on the transformed scale
  (NaN for a missing value), or bytes for a discrete table (255). A state is its index. `replicates`
  has each row's position in `reading.unit_names` (int64).
- `summaries`: Without the rows: each context's `means`, `variances`, effective `sizes` and `df`,
  packed like `training`, and its batch and baseline. Where contexts share units, `runs` lists those
  and `deviations` has their parts in the means' errors.
- `resampled_parameters`: After a bootstrap of `screen`: each resample's mechanisms.
- `messages`: The warnings and advice that name options, split into text and options.
- `tables`: Without the rows: the columns of the tables that need them, such as `targets`.
- `diagnostics`: How the search went, such as `score`, `pools`, `smoothing` and `tuning`.
- `warnings`, `export_warnings`: From reading and learning, and from writing these files.
- `bif_names`, `file_stems`: The stand-ins for names in BIF files and in file names.
- `files`: The other files of this result, which the next save removes.

The keys of each `mechanism`, in which a discrete parent has a slope for each state but its first:

- `table`: The parents' `configurations` as state indexes, and a row of `probabilities` for each.
  Other configurations are uniform.
- `linear`: `intercept`, `slopes` and the noise's standard `deviation`, on the transformed scale.
- `additive`: The same, and for each term its `pairs` of positions in `parents` and its `knots`,
  with the `limits` of each parent. The terms' `slopes` follow those of the lines.
- `mean response`: A screen's `intercept`, `slopes`, `deviation` and `centre`; the `gain` of its
  activity below the centre, and its `hidden_shift` in an experiment.
- `ordered logit`: Ascending `thresholds`, and `slopes`: the state counts the thresholds below the
  slopes' sum plus logistic noise. `free_slopes` is how many were fitted.
- `logistic`: `intercepts` and a row of `slopes`, for each state's log-odds.
"""
