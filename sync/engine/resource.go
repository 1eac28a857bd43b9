package engine

import (
	"fmt"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
)

// Resource identifies a namespaced kind, built in or custom.
type Resource struct {
	APIVersion, Kind, Plural string
}

// The built-in kinds that applications make or watch.
var (
	Autoscalers       = Resource{"autoscaling/v2", "HorizontalPodAutoscaler", "horizontalpodautoscalers"}
	Claims            = Resource{"v1", "PersistentVolumeClaim", "persistentvolumeclaims"}
	ConfigMaps        = Resource{"v1", "ConfigMap", "configmaps"}
	DaemonSets        = Resource{"apps/v1", "DaemonSet", "daemonsets"}
	Deployments       = Resource{"apps/v1", "Deployment", "deployments"}
	DisruptionBudgets = Resource{"policy/v1", "PodDisruptionBudget", "poddisruptionbudgets"}
	Jobs              = Resource{"batch/v1", "Job", "jobs"}
	Pods              = Resource{"v1", "Pod", "pods"}
	ReplicaSets       = Resource{"apps/v1", "ReplicaSet", "replicasets"}
	Secrets           = Resource{"v1", "Secret", "secrets"}
	Services          = Resource{"v1", "Service", "services"}
	StatefulSets      = Resource{"apps/v1", "StatefulSet", "statefulsets"}
)

// Group returns the API group, which is empty for the core kinds.
func (r Resource) Group() string {
	group, _, _ := strings.Cut(strings.TrimSuffix(r.APIVersion, r.Version()), "/")
	return group
}

// Version returns the API version without the group.
func (r Resource) Version() string { return r.APIVersion[strings.LastIndex(r.APIVersion, "/")+1:] }

// String is Kind.group, which tells the two kinds called Broker apart.
func (r Resource) String() string { return strings.TrimSuffix(r.Kind+"."+r.Group(), ".") }

// Is reports whether the object is of this kind.
func (r Resource) Is(object *Object) bool {
	return object.Kind == r.Kind && object.APIVersion == r.APIVersion
}

func resourceOf(child Child) (Resource, error) {
	switch child.(type) {
	case *autoscalingv2.HorizontalPodAutoscaler:
		return Autoscalers, nil
	case *corev1.ConfigMap:
		return ConfigMaps, nil
	case *appsv1.DaemonSet:
		return DaemonSets, nil
	case *appsv1.Deployment:
		return Deployments, nil
	case *policyv1.PodDisruptionBudget:
		return DisruptionBudgets, nil
	case *batchv1.Job:
		return Jobs, nil
	case *corev1.Secret:
		return Secrets, nil
	case *corev1.Service:
		return Services, nil
	case *appsv1.StatefulSet:
		return StatefulSets, nil
	}
	return Resource{}, fmt.Errorf("%T cannot be a child", child)
}
