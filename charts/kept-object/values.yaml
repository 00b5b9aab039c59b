archive: true

# The fix for Argo CD.
noPrune: false
