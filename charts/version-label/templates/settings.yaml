{{- $chart := printf "%s-%s" .Chart.Name .Chart.Version }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  labels:
    helm.sh/chart: {{ ternary (replace "+" "_" $chart) $chart .Values.replacePlus }}
