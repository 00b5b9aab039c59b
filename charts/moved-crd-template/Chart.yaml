apiVersion: v2
name: moved-crd
description: A chart with a CRD in templates/. The folder moved-crd-folder holds a version that has it in crds/.
version: 2.0.0
