apiVersion: v2
name: crds
description: The next version of crds-v1, with a new field and a new CRD.
version: 2.0.0
