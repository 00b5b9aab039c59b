apiVersion: v2
name: moved-crd
description: A chart with a CRD in crds/. The folder moved-crd-template holds a version that has it in templates/.
version: 1.0.0
