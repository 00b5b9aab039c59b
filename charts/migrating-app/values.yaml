image: seatrial.local/actor:v1

# What the migration needs: secret, configmap, serviceaccount or claim.
needs: secret

# How the Secret reaches the migration:
#   ordinary          the fault: it is an ordinary resource
#   hook-copy         the fix: a copy under another name is a hook of lower weight
#   bare-weight       that fix, with the weight written as a bare number
#   misplaced-weight  the Secret is a hook of weight 1, and the Job's weight of 2 stands on its pod template
#   hook              the Secret itself is a hook of lower weight
secret: ordinary

secretName: db
password: first-password
