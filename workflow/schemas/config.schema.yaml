$schema: https://json-schema.org/draft/2020-12/schema
description: The workflow's settings. config.yaml gives every key a value, and explains it.
type: object
additionalProperties: false
# A key that the first release lacked is never required.
required:
  [seed, data_dir, replicates_per_job, interventions, contexts, cube_growth, sensitivity, fmri, sachs, custom]
properties:
  seed: {type: integer, minimum: 0, maximum: 4294967295}
  data_dir: {type: string, minLength: 1}
  replicates_per_job: {type: [integer, "null"], minimum: 1}
  interventions:
    $ref: "#/$defs/interventions"
    required:
      [networks, sample_sizes, replicates, methods, learner_options, targets, manipulation, test, df,
       colliders, significance, max_conditioning]
  contexts:
    $ref: "#/$defs/contexts"
    required:
      [conditions, sample_sizes, scarce_sample_sizes, other_rows, test_rows, replicates, methods,
       learner_options, variables, fan_in, smoothness, combine, dirichlet, score, ess, moves, smoothing,
       smoothing_grid, folds]
  continuous:
    $ref: "#/$defs/interventions"
    required: [networks, sample_sizes, methods, targets, manipulation]
  hidden:
    type: object
    additionalProperties: false
    required: [networks, sample_sizes, replicates, variables]
    properties:
      networks: {$ref: "#/$defs/interventions/properties/networks"}
      sample_sizes: {$ref: "#/$defs/sizes"}
      replicates: {$ref: "#/$defs/replicates"}
      variables: {type: integer, minimum: 0}
  cube_growth:
    type: object
    additionalProperties: false
    required: [conditions, sample_sizes]
    properties:
      conditions: {$ref: "#/$defs/conditions"}
      sample_sizes: {$ref: "#/$defs/sizes"}
  sensitivity:
    type: object
    additionalProperties: false
    required: [replicates, settings]
    properties:
      replicates: {$ref: "#/$defs/replicates"}
      settings: {type: array, uniqueItems: true, items: {$ref: "#/$defs/change"}}
  rivals:
    type: object
    additionalProperties: false
    required: [networks, sample_sizes, replicates, time_limit, methods]
    properties:
      networks: {type: [array, "null"], minItems: 1, uniqueItems: true, items: {$ref: "#/$defs/network"}}
      sample_sizes: {$ref: "#/$defs/sizes"}
      replicates: {$ref: "#/$defs/replicates"}
      time_limit: {type: number, minimum: 0.001, maximum: 1000000}
      methods: {$ref: "#/$defs/methods"}
  multiverse: {$ref: multiverse.schema.yaml}
  robustness: {$ref: robustness.schema.yaml}
  fmri: {$ref: fmri.schema.yaml}
  sachs: {$ref: sachs.schema.yaml}
  sachs_raw:
    type: object
    additionalProperties: false
    required: [methods]
    properties:
      methods: {type: array, uniqueItems: true, items: {$ref: "#/$defs/methods/items"}}
  netsim: {$ref: netsim.schema.yaml}
  screens: {$ref: screens.schema.yaml}
  custom: {$ref: custom.schema.yaml}

$defs:
  interventions:
    type: object
    additionalProperties: false
    properties:
      networks: {type: array, minItems: 1, uniqueItems: true, items: {$ref: "#/$defs/network"}}
      sample_sizes: {$ref: "#/$defs/sizes"}
      replicates: {$ref: "#/$defs/replicates"}
      methods: {$ref: "#/$defs/methods"}
      learner_options: {type: object}
      targets: {type: integer, minimum: 1}
      manipulation: {enum: [uniform, fixed, random, soft]}
      test: {enum: [g2, pearson]}
      df: {enum: [adjusted, plain]}
      colliders: {enum: [max-p, first]}
      significance: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
      max_conditioning: {type: [integer, "null"], minimum: 0}

  contexts:
    type: object
    additionalProperties: false
    properties:
      conditions: {$ref: "#/$defs/conditions"}
      sample_sizes: {$ref: "#/$defs/sizes"}
      scarce_sample_sizes:
        type: array
        uniqueItems: true
        items: {type: integer, minimum: 0, maximum: 1000000}
      other_rows: {$ref: "#/$defs/rows"}
      test_rows: {$ref: "#/$defs/rows"}
      replicates: {$ref: "#/$defs/replicates"}
      methods: {$ref: "#/$defs/methods"}
      learner_options: {type: object}
      variables: {type: integer, minimum: 2, maximum: 20}
      fan_in: {enum: [exactly, up-to]}
      smoothness: {$ref: "#/$defs/share"}
      combine: {enum: [sum, mean]}
      dirichlet: {type: number, exclusiveMinimum: 0}
      score: {enum: [bdeu, bic]}
      ess: {type: number, minimum: 0.000001, maximum: 1000000}
      moves: {enum: [joint, single]}
      smoothing: {type: [number, string], minimum: 0, maximum: 1, pattern: ^cv$}
      smoothing_grid: {type: array, minItems: 1, uniqueItems: true, items: {$ref: "#/$defs/share"}}
      folds: {type: integer, minimum: 2}

  change:
    description: One choice of one study.
    type: object
    additionalProperties: false
    minProperties: 1
    maxProperties: 1
    properties:
      interventions:
        $ref: "#/$defs/interventions"
        minProperties: 1
        maxProperties: 1
        propertyNames:
          enum: [targets, manipulation, test, df, colliders, significance, max_conditioning]
      contexts:
        $ref: "#/$defs/contexts"
        minProperties: 1
        maxProperties: 1
        propertyNames:
          enum: [variables, fan_in, smoothness, combine, dirichlet, score, ess, moves, smoothing, folds]

  conditions:
    type: array
    minItems: 1
    uniqueItems: true
    items: {type: integer, minimum: 1, maximum: 10}
  methods:
    type: array
    minItems: 1
    uniqueItems: true
    items:
      type: [string, object]
      additionalProperties: false
      required: [name]
      properties:
        name: {type: string}
        label: {type: string, maxLength: 80, pattern: '^\S([^\x00-\x1f]*\S)?\Z'}
        options: {type: object, propertyNames: {type: string}}
  network:
    type: [string, object]
    additionalProperties: false
    required: [variables, density]
    properties:
      variables: {type: integer, minimum: 2, maximum: 1000}
      density: {$ref: "#/$defs/share"}
      states: {type: [integer, string], minimum: 2, maximum: 10, pattern: ^continuous$}
  replicates: {type: integer, minimum: 1, maximum: 100000}
  rows: {type: integer, minimum: 1, maximum: 1000000}
  share: {type: number, minimum: 0, maximum: 1}
  sizes: {type: array, uniqueItems: true, items: {$ref: "#/$defs/rows"}}
