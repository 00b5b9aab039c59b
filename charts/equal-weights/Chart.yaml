apiVersion: v2
name: equal-weights
description: A hook Job whose name sorts before that of the hook ServiceAccount that it runs as.
version: 1.0.0
