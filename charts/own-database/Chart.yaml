apiVersion: v2
name: own-database
description: A database, and a migration Job that connects to it.
version: 1.0.0
