image: seatrial.local/actor:v1

# The fix: render the hook always, and let its annotation say when it runs.
always: false
