apiVersion: v2
name: listed-hook
description: A chart that builds the list of a hook's events from its values.
version: 1.0.0
