apiVersion: v2
name: probed-app
description: An application of one replica whose probes may ask the wrong port.
version: 1.0.0
