$schema: "https://json-schema.org/draft/2020-12/schema"
description: Settings of the Cabins workflow. config.yaml holds the defaults and explains them.
type: object
additionalProperties: false

properties:
  datasets: {$ref: "#/$defs/names"}
  structures:
    type: object
    additionalProperties: false
    properties:
      whole_entry: {type: boolean}
      min_plddt: {type: number, minimum: 0, maximum: 100}
      predicted: {enum: [auto, true, false, "yes", "no"]}
      disorder: {type: boolean}
  db: {type: [string, "null"]}
  tasks: {$ref: "#/$defs/words", minItems: 1}
  methods: {type: array, x-commas: true, minItems: 1, uniqueItems: true, items: {enum: [default, classic]}}
  train: {type: boolean}
  evaluate: {$ref: "#/$defs/names"}
  features: {$ref: "#/$defs/features"}
  split: {enum: [null, random, related]}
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
  other:
    type: object
    additionalProperties: false
    properties:
      window: {$ref: "#/$defs/window"}
      C: {$ref: "#/$defs/positive"}
      gamma: {$ref: "#/$defs/positive"}
      centres: {$ref: "#/$defs/centres"}
      codings: {$ref: "#/$defs/words"}
  tune:
    type: object
    additionalProperties: false
    properties:
      search: {enum: [null, grid, genetic]}
      C: {type: array, items: {type: number, exclusiveMinimum: 0}}
      gamma: {type: array, items: {type: number, exclusiveMinimum: 0}}
      generations: {type: integer, minimum: 1}
      jobs: {type: integer, minimum: 1, maximum: 1000}
  predict:
    type: object
    additionalProperties: false
    properties:
      inputs: {$ref: "#/$defs/names"}
      models: {$ref: "#/$defs/names", minItems: 1}
      tasks: {$ref: "#/$defs/words"}
      formats:
        type: array
        x-commas: true
        items: {enum: [tsv, ss2, horiz, netsurfp, jalview, gff3, a3m, json, png, html, view]}
      db: {type: [string, "null"]}
      input_format: {enum: [null, fasta, pssm, a3m, a2m, afa, stockholm, clustal, hhm, mtx]}
      shards: {type: [integer, "null"], minimum: 1, maximum: 1000}
  recipes:
    type: object
    propertyNames: {pattern: '^\w[\w-]*$'}
    additionalProperties:
      type: array
      minItems: 1
      items:
        type: object
        additionalProperties: false
        required: [dataset, task]
        properties:
          dataset: {type: string}
          task: {type: string}
          features: {$ref: "#/$defs/features"}
  weights: {type: [string, "null"]}
  memory_mb: {$ref: "#/$defs/positive"}
  results: {type: string, minLength: 1}

$defs:
  names: {type: array, uniqueItems: true, items: {type: string, minLength: 1}}
  words: {type: array, x-commas: true, uniqueItems: true, items: {type: string, minLength: 1}}
  features: {enum: [null, profile, scores, sequence, npeptide, esm2-35m, esm2-150m, esm2-650m]}
  positive: {type: [number, "null"], exclusiveMinimum: 0}
  centres: {type: [integer, "null"], minimum: 0, maximum: 20000}
  window:
    description: an odd number from 1 to 101
    type: [integer, "null"]
    minimum: 1
    maximum: 101
    not: {type: integer, multipleOf: 2}
