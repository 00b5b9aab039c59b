apiVersion: v2
name: crds
description: A chart with a CRD in crds/. The folder crds-v2 holds its next version.
version: 1.0.0
