apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data:
  owner: {{ required "give an owner" .Values.owner | quote }}
