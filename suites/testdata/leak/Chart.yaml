apiVersion: v2
name: leak
version: 1.0.0
