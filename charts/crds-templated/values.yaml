# 2 adds a field and a CRD.
edition: 1
