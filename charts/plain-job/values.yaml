takes: 20s
fails: true
