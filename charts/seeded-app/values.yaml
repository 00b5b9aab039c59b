image: seatrial.local/actor:v1

# What seeds the application:
#   post-install-hook  the fault
#   revision-job       the published way round: a plain Job named after .Release.Revision
#   hash-job           the fix: a plain Job named after a hash of its inputs
#   pre-install-hook   a hook that prepares once, for an application that then needs no seed
seeder: post-install-hook

# An input of the seed Job's pod.
dataset: small

# A value that only a ConfigMap holds, for an upgrade that leaves the Job's inputs alone.
motto: first
