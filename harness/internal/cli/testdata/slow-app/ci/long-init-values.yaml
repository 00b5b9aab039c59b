init: [work, --for, 90s]
