image: seatrial.local/actor:v1
large: true
