# The fix is false: an ordinary claim.
claimIsHook: true
