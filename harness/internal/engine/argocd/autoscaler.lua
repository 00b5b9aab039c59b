-- The health of a HorizontalPodAutoscaler, on a cluster that may serve no metrics.
-- A metrics API that is missing is the cluster's lack. Any other failure counts.
local conditions = obj.status and obj.status.conditions or {}

-- autoscaling/v1 has its conditions in an annotation, as JSON.
local encoded = obj.metadata.annotations and obj.metadata.annotations["autoscaling.alpha.kubernetes.io/conditions"] or ""
for type, status, reason, message in string.gmatch(encoded, '"type":"(%w+)","status":"(%w+)".-"reason":"(%w+)","message":"(.-)"}') do
  table.insert(conditions, {type = type, status = status, reason = reason, message = message})
end

local health = {status = "Progressing", message = "the autoscaler has not looked at its target yet"}
for _, condition in ipairs(conditions) do
  local reason, message = condition.reason or "", condition.message or ""
  local failed = reason == "InvalidSelector" or string.find(reason, "^Failed")
  if failed and not string.find(message, "unable to fetch metrics from", 1, true) then
    return {status = "Degraded", message = message}
  end
  if condition.status == "True" and (condition.type == "AbleToScale" or condition.type == "ScalingLimited") then
    health = {status = "Healthy", message = message}
  end
end
return health
