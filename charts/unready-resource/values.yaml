ready: "False"
