image: seatrial.local/actor:v1

# The database's pods have the label app: db, and listen on 8080, which they name sql.
db:
  replicas: 1
  selector: db
  targetPort: sql
  listen: ":8080"

# What the application dials.
address: db:5432

# Which of its containers needs something:
#   init      an init container waits for the address
#   unready   the main container waits for the address, and is not ready meanwhile
#   crashing  the main container dials the address once, and exits
#   init-job  an init container, which may read Jobs, waits for a migration that is a hook
#   main-job  the main container, which may not, asks for that Job
#   none
client: init
