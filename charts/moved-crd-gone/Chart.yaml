apiVersion: v2
name: moved-crd
description: The version of moved-crd-template that no longer has the CRD.
version: 3.0.0
