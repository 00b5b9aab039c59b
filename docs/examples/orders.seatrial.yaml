apiVersion: seatrial/v1
rules:
  - seed:
      - object: StatefulSet/db
        command: [psql, -c, "CREATE TABLE orders AS SELECT 'order-1' AS name"]
    verify:
      - object: StatefulSet/db
        command: [psql, -Atc, SELECT name FROM orders]
        output: ^order-1$
