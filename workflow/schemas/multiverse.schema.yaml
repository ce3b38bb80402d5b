$schema: https://json-schema.org/draft/2020-12/schema
description: The settings of `snakemake multiverse`.
type: object
additionalProperties: false
required: [confirmation_replicates, interventions, contexts]
$defs:
  levels: &levels {type: array, uniqueItems: true}
properties:
  confirmation_replicates: {type: integer, minimum: 2, maximum: 100000}
  interventions:
    type: object
    additionalProperties: false
    required: [choices, open_settings, departure_settings]
    properties:
      open_settings: {type: [integer, "null"], minimum: 1}
      departure_settings: {type: [integer, "null"], minimum: 0}
      choices:
        type: object
        additionalProperties: false
        properties:
          targets:
            <<: *levels
            items: {$ref: "config.schema.yaml#/$defs/interventions/properties/targets"}
          manipulation:
            <<: *levels
            items: {$ref: "config.schema.yaml#/$defs/interventions/properties/manipulation"}
          test:
            <<: *levels
            items: {$ref: "config.schema.yaml#/$defs/interventions/properties/test"}
          df:
            <<: *levels
            items: {$ref: "config.schema.yaml#/$defs/interventions/properties/df"}
          colliders:
            <<: *levels
            items: {$ref: "config.schema.yaml#/$defs/interventions/properties/colliders"}
          significance:
            <<: *levels
            items: {$ref: "config.schema.yaml#/$defs/interventions/properties/significance"}
          max_conditioning:
            <<: *levels
            items: {$ref: "config.schema.yaml#/$defs/interventions/properties/max_conditioning"}
  contexts:
    type: object
    additionalProperties: false
    required: [choices, open_settings, departure_settings]
    properties:
      open_settings: {type: [integer, "null"], minimum: 1}
      departure_settings: {type: [integer, "null"], minimum: 0}
      choices:
        type: object
        additionalProperties: false
        properties:
          variables:
            <<: *levels
            items: {$ref: "config.schema.yaml#/$defs/contexts/properties/variables"}
          fan_in:
            <<: *levels
            items: {$ref: "config.schema.yaml#/$defs/contexts/properties/fan_in"}
          smoothness:
            <<: *levels
            items: {$ref: "config.schema.yaml#/$defs/contexts/properties/smoothness"}
          combine:
            <<: *levels
            items: {$ref: "config.schema.yaml#/$defs/contexts/properties/combine"}
          dirichlet:
            <<: *levels
            items: {$ref: "config.schema.yaml#/$defs/contexts/properties/dirichlet"}
          score:
            <<: *levels
            items: {$ref: "config.schema.yaml#/$defs/contexts/properties/score"}
          ess:
            <<: *levels
            items: {$ref: "config.schema.yaml#/$defs/contexts/properties/ess"}
          moves:
            <<: *levels
            items: {$ref: "config.schema.yaml#/$defs/contexts/properties/moves"}
          smoothing:
            <<: *levels
            items: {$ref: "config.schema.yaml#/$defs/contexts/properties/smoothing"}
          folds:
            <<: *levels
            items: {$ref: "config.schema.yaml#/$defs/contexts/properties/folds"}
