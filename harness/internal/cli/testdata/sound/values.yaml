image: seatrial.local/actor:v1
args: [serve]
dropped: a default
given: {}
