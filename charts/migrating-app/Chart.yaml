apiVersion: v2
name: migrating-app
description: An application with a pre-install migration that needs another object of the chart.
version: 1.0.0
