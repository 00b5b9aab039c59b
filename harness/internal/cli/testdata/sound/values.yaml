image: seatrial.local/actor:v1
args: [serve]
dropped: a default
given: {}
# True fails no request in an upgrade, and makes each pod slow to stop.
graceful: false
