apiVersion: v2
name: admission-chart
description: A webhook or an admission policy that covers the chart's own objects.
version: 1.0.0
