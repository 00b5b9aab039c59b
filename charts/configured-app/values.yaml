logLevel: info

# What makes the pods roll:
#   ""        nothing, which is the fault
#   random    the usual advice: a random annotation
#   checksum  the fix: a checksum of the ConfigMap
rollBy: ""
