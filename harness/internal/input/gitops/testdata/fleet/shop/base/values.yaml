size: large
tier: ${TIER}
