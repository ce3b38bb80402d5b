$schema: https://json-schema.org/draft/2020-12/schema
description: The simulated worlds of `snakemake robustness`.
type: object
additionalProperties: false
required: [worlds, variables, rows, replicates, methods, time_limit, rivals]
properties:
  worlds:
    type: array
    minItems: 1
    uniqueItems: true
    items:
      enum:
        [none, hidden factors, hidden pairs, curves, counts, feedback, ordinal scales, donors, heavy tails,
         single cells, cohort]
  variables: {type: integer, minimum: 6, maximum: 200}
  rows: {type: integer, minimum: 100, maximum: 100000}
  replicates: {$ref: "config.schema.yaml#/$defs/replicates"}
  methods: {type: array, minItems: 1, uniqueItems: true, items: {enum: [default, auto, matching]}}
  time_limit: {type: number, minimum: 0.001, maximum: 1000000}
  rivals: {type: array, uniqueItems: true, items: {$ref: "config.schema.yaml#/$defs/methods/items"}}
