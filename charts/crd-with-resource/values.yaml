# With false, the chart leaves the CRD to someone else.
crd: true

# What the custom resource is: ordinary, hook or none.
backup: ordinary
