# Whether the chart holds the operator and its object.
operator: true
