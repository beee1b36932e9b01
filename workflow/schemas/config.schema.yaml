$schema: "https://json-schema.org/draft/2020-12/schema"
description: Settings of the Cabins workflow. config.yaml holds the defaults and explains them.
type: object
additionalProperties: false

properties:
  datasets: {$ref: "#/$defs/names", minItems: 1}
  tasks: {type: array, minItems: 1, uniqueItems: true, items: {enum: [ss, asa]}}
  methods: {type: array, minItems: 1, uniqueItems: true, items: {enum: [default, classic]}}
  train: {type: boolean}
  features: {enum: [null, profile, scores, sequence]}
  folds: {type: [integer, "null"], minimum: 2}
  seed: {type: integer, minimum: 0, maximum: 4294967295}
  ss:
    type: object
    additionalProperties: false
    properties:
      window: {$ref: "#/$defs/window"}
      C: {$ref: "#/$defs/positive"}
      gamma: {$ref: "#/$defs/positive"}
      centres: {$ref: "#/$defs/centres"}
      rule: {enum: [null, modern, classic, jpred]}
  asa:
    type: object
    additionalProperties: false
    properties:
      window: {$ref: "#/$defs/window"}
      C: {$ref: "#/$defs/positive"}
      gamma: {$ref: "#/$defs/positive"}
      centres: {$ref: "#/$defs/centres"}
      decoder: {enum: [null, continuous, pattern]}
  tune:
    type: object
    additionalProperties: false
    properties:
      search: {enum: [null, grid, genetic]}
      C: {type: array, items: {type: number, exclusiveMinimum: 0}}
      gamma: {type: array, items: {type: number, exclusiveMinimum: 0}}
      generations: {type: integer, minimum: 1}
  predict:
    type: object
    additionalProperties: false
    properties:
      inputs: {$ref: "#/$defs/names"}
      models: {$ref: "#/$defs/names", minItems: 1}
  memory_mb: {$ref: "#/$defs/positive"}
  results: {type: string, minLength: 1}

$defs:
  names: {type: array, uniqueItems: true, items: {type: string, minLength: 1}}
  positive: {type: [number, "null"], exclusiveMinimum: 0}
  centres: {type: [integer, "null"], minimum: 0, maximum: 20000}
  window:
    description: an odd number from 1 to 101
    type: [integer, "null"]
    minimum: 1
    maximum: 101
    not: {type: integer, multipleOf: 2}
