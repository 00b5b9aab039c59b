# The second event of the hook. An empty one leaves a comma at the end of the list.
secondEvent: ""
