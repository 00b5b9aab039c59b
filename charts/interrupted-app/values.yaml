# The delete policy of the hook that comes before each deployment. With "", the chart has no such hook.
# The fault is to leave out before-hook-creation.
policy: before-hook-creation,hook-succeeded

# When the seed Job runs. With "", there is none. The fix is post-install,post-upgrade.
seedAt: ""
