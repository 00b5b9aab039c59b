apiVersion: v2
name: maker
version: 1.0.0
