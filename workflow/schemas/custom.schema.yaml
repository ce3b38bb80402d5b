$schema: https://json-schema.org/draft/2020-12/schema
description: The tables of `snakemake custom`. The library checks the values of the options.
type: array
items:
  type: object
  additionalProperties: false
  required: [name, table, methods]
  properties:
    name: {type: string, pattern: "^[A-Za-z0-9][A-Za-z0-9_.-]*$"}
    table: {type: [string, array], minItems: 1, items: {type: string}}
    read:
      type: object
      propertyNames:
        enum:
          [context, targets, soft_targets, design, control, unmeasured, metagraph, ordered,
           variables, ignore, where, bins, cuts, missing, encoding, sheet, skip_rows,
           continuous, discrete, transform, incomplete, target_positions, states, counts, header,
           transpose, rename, series, time, lags, scale_within, units, ordinal, depth, covariates,
           top, layer]
    methods: {type: array, minItems: 1, uniqueItems: true, items: {type: string}}
    learn:
      type: object
      propertyNames:
        enum:
          [significance, max_conditioning, test, df, colliders, score, ess, max_parents, moves,
           smoothing, sharing, smoothing_grid, folds, require, forbid, bootstrap, block_length,
           penalty, factors, curves, hidden, restarts, kicks, sweeps, find_targets, reference,
           orient, tiers, knowledge]
    learner_options: {type: object}
    holdout:
      type: [string, array, number]
      minItems: 1
      items: {type: string}
      exclusiveMinimum: 0
      exclusiveMaximum: 1
    truth: {type: string}
    compare_as: {enum: [dag, cpdag, skeleton]}
