apiVersion: v2
name: crd-with-resource
description: A CRD and a resource of its kind, both in templates/.
version: 1.0.0
