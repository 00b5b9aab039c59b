apiVersion: v2
name: rolling-app
description: A web application behind a Service. With its defaults, an upgrade fails no request.
version: 1.0.0
