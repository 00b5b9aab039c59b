# What is meant to keep the password from one deployment to the next: hook or lookup.
keptBy: lookup

# The fix: a password that is given.
password: ""
