image: seatrial.local/actor:v1

# The application listens on 8080.
probePort: 9090
maxUnavailable: 1

# Add a post-install hook that has nothing to do with readiness.
announce: false
