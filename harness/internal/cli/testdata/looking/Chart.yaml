apiVersion: v2
name: looking
version: 1.0.0
