# Changing this changes the StatefulSet's claim template.
storage: 1Mi

# Changing this changes the pod templates. A StatefulSet allows that, and a Job does not.
logLevel: info

# With true, the chart has the Job instead of the StatefulSet.
job: false
