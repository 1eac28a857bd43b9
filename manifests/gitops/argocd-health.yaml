# Teaches Argo CD to read the status of Boathook's kinds:
#   kubectl -n argocd patch configmap argocd-cm --patch-file manifests/gitops/argocd-health.yaml
data:
  resource.customizations: |
    cache.example.com/*: &boathook
      health.lua: |
        local status = obj.status or {}
        if status.observedGeneration ~= obj.metadata.generation then
          return {status = "Progressing", message = "Waiting for Boathook to see this spec"}
        end
        local conditions = {}
        for _, condition in ipairs(status.conditions or {}) do
          conditions[condition.type] = condition
        end
        local ready = conditions.Ready or {}
        local health = "Progressing"
        if ready.status == "True" then
          health = "Healthy"
        elseif conditions.Stalled ~= nil then
          health = "Degraded"
        elseif ready.reason == "Paused" or ready.reason == "Adopted" then
          health = "Suspended"
        end
        return {status = health, message = ready.message}
    nats.io/*: *boathook
    onap.org/*: *boathook
    rocketmq.apache.org/*: *boathook
    rocketmq.operator.com/*: *boathook
    shardingsphere.apache.org/*: *boathook
    shardingsphere.sphere-ex.com/*: *boathook
