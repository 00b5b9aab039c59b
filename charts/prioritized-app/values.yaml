# Only a PriorityClass may give a pod its number, so the fix is to leave this empty.
priority: ""
