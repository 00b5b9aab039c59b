apiVersion: v2
name: mixed-hooks
description: One Job with both Helm's and Argo CD's hook annotations, and one with Helm's alone.
version: 1.0.0
