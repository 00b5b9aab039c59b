apiVersion: v2
name: exposed-app
description: A healthy application behind a Service and, if asked, an Ingress.
version: 1.0.0
