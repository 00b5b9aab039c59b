apiVersion: v2
name: private-app
description: An operator whose images cannot be had, with a certificate Job, a webhook and every kind of probe.
version: 1.0.0
