apiVersion: v2
name: linked-app
description: A store that starts slowly, a Job that fills it, and objects that an upgrade may take away.
version: 1.0.0
