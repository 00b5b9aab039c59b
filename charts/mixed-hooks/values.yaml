# The fix is PostSync, which agrees with post-install.
argoHook: PreSync
