# What is written twice: label, variable, or nothing.
repeated: ""
