# refuse makes the chart fail to render, with this message.
refuse: ""
# password, if set, goes in Secret/db.
password: ""
# extra holds further objects. Their texts are templates.
extra: []

web:
  image: example.invalid/web:1
  pullPolicy: IfNotPresent
  cpu: 0
  # secret is one whose key "password" the pod reads.
  secret: ""
  # annotations tell kubetest how the pod behaves.
  annotations: {}
  # twinIn is a namespace that gets a second Deployment/web, whose pod has twinAnnotations.
  twinIn: ""
  twinAnnotations: {}

# Job/setup exists if hook.at names an event.
hook:
  at: ""
  secret: ""
  annotations: {}
