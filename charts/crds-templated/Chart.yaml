apiVersion: v2
name: crds-templated
description: The fix for crds-v1 and crds-v2, with the CRDs as templates.
version: 1.0.0
