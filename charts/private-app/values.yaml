# job: a hook writes the Secret. chart: the chart holds it.
certificate: job
