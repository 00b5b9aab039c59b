apiVersion: seatrial/v1
name: values
chart: sound
values: {dropped: null, given: {fromFile: 10000000, list: [{count: 1}]}}
set: ["given.large=9007199254740991,given.list[0].count=20000000", given.dotted\.key=30000000]
steps:
  - install:
    expect:
      claim: succeeded
      assert:
        - {object: ConfigMap/seen, that: 'object.data.dropped == "false"'}
        - {object: ConfigMap/seen, that: 'object.data.fromFile == "float64 1e+07"'}
        - {object: ConfigMap/seen, that: 'object.data.large == "int64 9007199254740991"'}
        - {object: ConfigMap/seen, that: 'object.data.list == "slice [map[count:20000000]]"'}
        - {object: ConfigMap/seen, that: 'object.data["dotted.key"] == "int64 30000000"'}
