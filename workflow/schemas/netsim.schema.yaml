$schema: https://json-schema.org/draft/2020-12/schema
description: The NetSim study of `snakemake real`.
type: object
additionalProperties: false
required: [simulations, subjects, other_subjects, methods, slow_methods, by_subject, changes]
properties:
  simulations: {$ref: "#/$defs/simulations"}
  subjects: {$ref: "#/$defs/subjects"}
  other_subjects: {type: array, uniqueItems: true, items: {$ref: "#/$defs/subjects"}}
  methods: {$ref: "config.schema.yaml#/$defs/methods"}
  slow_methods: {$ref: "#/$defs/methods"}
  by_subject:
    type: object
    additionalProperties: false
    required: [simulations, methods]
    properties:
      simulations: {$ref: "#/$defs/simulations"}
      methods: {$ref: "#/$defs/methods"}
  changes:
    type: object
    additionalProperties: false
    required: [subjects, draws]
    properties:
      subjects: {type: array, minItems: 1, uniqueItems: true, items: {type: integer, minimum: 1, maximum: 25}}
      draws: {type: integer, minimum: 1}

$defs:
  simulations: {type: array, uniqueItems: true, items: {enum: [sim01, sim02, sim04, sim08, sim21, sim26]}}
  subjects: {type: integer, minimum: 1, maximum: 50}
  methods: {type: array, uniqueItems: true, items: {$ref: "config.schema.yaml#/$defs/methods/items"}}
