$schema: https://json-schema.org/draft/2020-12/schema
description: The knock-out screens of `snakemake real`.
type: object
additionalProperties: false
required: [names, top, halves, time_limit, methods]
properties:
  names: {type: array, uniqueItems: true, items: {enum: [frangieh, frangieh-pathway, papalexi]}}
  top: {type: [integer, "null"], minimum: 1}
  halves: {type: integer, minimum: 1}
  time_limit: {type: number, exclusiveMinimum: 0}
  methods: {$ref: "config.schema.yaml#/$defs/methods"}
