apiVersion: v2
name: leaky
description: A hook prints the password, and then the API server's refusal of a label quotes it.
version: 1.0.0
