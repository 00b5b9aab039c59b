preDelete: true

# The Secret that the post-delete hook reads: "" for none, token for the ordinary one, or token-copy for a hook of its own.
secretName: ""
