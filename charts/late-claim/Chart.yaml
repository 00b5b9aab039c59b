apiVersion: v2
name: late-claim
description: An application with a volume claim on a class that binds only for a pod.
version: 1.0.0
