edition: first
upgradeFails: false
