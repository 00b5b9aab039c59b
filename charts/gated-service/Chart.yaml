apiVersion: v2
name: gated-service
description: A service whose init containers wait for a cache, a document store and a broker.
version: 1.0.0
