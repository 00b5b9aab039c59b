apiVersion: v2
name: mounted-data
description: A database of one pod, whose values say where it has its volume.
version: 1.0.0
