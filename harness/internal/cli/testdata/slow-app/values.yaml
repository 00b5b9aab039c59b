image: seatrial.local/actor:v1

# The application's arguments, and more fields of its container.
args: [serve]
container: {}

# Each of these adds a container with those arguments.
init: []
migration: []
database: []

# The database's readiness probe, if it has one.
databaseProbe: {}
