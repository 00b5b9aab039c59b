apiVersion: v2
name: immutable-specs
description: A StatefulSet and a Job, with values that reach fields which cannot change.
version: 1.0.0
