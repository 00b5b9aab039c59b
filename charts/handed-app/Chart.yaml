apiVersion: v2
name: handed-app
description: An application that any engine can take over, until a value makes that costly.
version: 1.0.0
