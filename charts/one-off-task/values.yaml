takes: 1s
hook: ""
barePod: false
