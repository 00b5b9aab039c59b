apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: databases.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Database, plural: databases, singular: database, categories: [stores]}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}, scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas}}
      additionalPrinterColumns: [{name: Engine, type: string, jsonPath: .spec.engine}]
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            status: {type: object, properties: {replicas: {type: integer}}}
            spec:
              type: object
              required: [engine]
              x-kubernetes-validations:
                - {rule: self.replicas <= self.maxReplicas, message: too many replicas, fieldPath: .replicas}
                - {rule: "!(has(self.password) && has(self.passwordFrom))", reason: FieldValueForbidden}
              properties:
                engine:
                  type: string
                  enum: [postgres, mysql]
                  x-kubernetes-validations: [{rule: self == oldSelf, message: it cannot change}]
                gigabytes: {type: integer, x-kubernetes-validations: [{rule: self >= oldSelf}]}
                replicas: {type: integer, format: int32, minimum: 1, default: 1}
                maxReplicas: {type: integer, maximum: 9, default: 3}
                password: {type: string, minLength: 4, nullable: true}
                passwordFrom: {type: object, required: [name], properties: {name: {type: string, pattern: "^[a-z]+$"}}}
                port: {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]}
                since: {type: string, format: date-time}
                zones: {type: array, maxItems: 3, x-kubernetes-list-type: set, items: {type: string}}
                settings: {type: object, additionalProperties: {type: string}}
                users:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items: {type: object, required: [name], properties: {name: {type: string}, admin: {type: boolean}}}
    - name: v1beta1
      served: true
      storage: false
      deprecated: true
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
---
apiVersion: example.com/v1
kind: Database
metadata: {name: orders, labels: {app: shop}}
spec:
  engine: postgres
  gigabytes: 10
  replicas: 2
  maxReplicas: 4
  passwordFrom: {name: orders}
  port: 5432
  since: "2024-01-02T03:04:05Z"
  zones: [a, b]
  settings: {locale: C}
  users: [{name: shop, admin: true}, {name: report}]
---
apiVersion: example.com/v1
kind: Database
metadata: {name: notes}
spec: {engine: mysql, password: seed, port: sql}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: bundles.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Bundle, plural: bundles}
  conversion: {strategy: None}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      selectableFields: [{jsonPath: .spec.every}]
      schema:
        openAPIV3Schema:
          type: object
          properties:
            metadata: {type: object, properties: {name: {type: string, maxLength: 50}}}
            spec:
              type: object
              oneOf: [{required: [every]}, {required: [once]}]
              properties:
                every: {type: string, maxLength: 20, x-kubernetes-validations: [{rule: duration(self) >= duration('1m')}]}
                once: {type: boolean}
                share: {type: number, minimum: 0, exclusiveMinimum: true, multipleOf: 0.25}
                values: {type: object, x-kubernetes-preserve-unknown-fields: true}
                object: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: example.com/v1alpha1
kind: Bundle
metadata: {name: nightly}
spec:
  every: 24h
  share: 0.5
  values: {colour: blue, sizes: [1, 2]}
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: made, labels: {app: shop}}, data: {colour: blue}}
---
apiVersion: example.com/v1alpha1
kind: Bundle
metadata: {name: first}
spec: {once: true}
