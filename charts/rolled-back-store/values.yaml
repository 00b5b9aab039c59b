# The fault is a command that the image lacks.
command: ""
