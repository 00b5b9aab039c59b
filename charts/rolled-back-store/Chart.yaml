apiVersion: v2
name: rolled-back-store
description: A StatefulSet whose pod never becomes ready with one value.
version: 1.0.0
