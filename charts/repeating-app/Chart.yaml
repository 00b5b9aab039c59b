apiVersion: v2
name: repeating-app
description: An application whose template can say one thing twice.
version: 1.0.0
