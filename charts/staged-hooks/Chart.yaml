apiVersion: v2
name: staged-hooks
description: A migration hook that may fail, after a Secret hook that is deleted only on success.
version: 1.0.0
