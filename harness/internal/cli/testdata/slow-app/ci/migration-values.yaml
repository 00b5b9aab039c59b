migration: [work, --for, 2m]
