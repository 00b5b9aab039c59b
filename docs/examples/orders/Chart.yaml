apiVersion: v2
name: orders
description: A PostgreSQL database of one pod.
version: 1.0.0
