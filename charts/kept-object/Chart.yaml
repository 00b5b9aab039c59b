apiVersion: v2
name: kept-object
description: A chart with an object that asks to be kept.
version: 1.0.0
