# The fix is a weight below the Job's 0.
accountWeight: 0
