testFails: true
