apiVersion: v2
name: autoscaled-app
description: An application that leaves spec.replicas out once it has an autoscaler, as the chart of helm create does.
version: 1.0.0
