{apiVersion: v2, name: switches, version: 1.0.0}
