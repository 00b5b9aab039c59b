apiVersion: v2
name: plain-app
description: An application with nothing wrong, until a value or a hand makes it so.
version: 1.0.0
