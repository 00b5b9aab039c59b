apiVersion: v2
name: limited-app
description: An application and a hook, whose containers take their limits, probes and security settings from the values.
version: 1.0.0
