package engine

import (
	"crypto/sha256"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/harness/internal/kube"
)

const extraCAs = "seatrial-extra-cas"

// BaseObjects is the namespace for an engine's controllers, and what ConfigurePod makes their pods need.
func (s ClusterInfo) BaseObjects(namespace string) []runtime.Object {
	return []runtime.Object{
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace, Labels: map[string]string{kube.ManagedByLabel: kube.Manager}}},
		&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: extraCAs}, Data: map[string]string{"ca.crt": string(s.ExtraCAs)}},
	}
}

// Deployment runs one pod of a component.
func Deployment(name string, pod corev1.PodSpec) *appsv1.Deployment {
	labels := map[string]string{kube.NameLabel: name}
	return &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: appsv1.DeploymentSpec{
		Replicas: ptr.To[int32](1),
		Strategy: appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType},
		Selector: &metav1.LabelSelector{MatchLabels: labels},
		Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: pod},
	}}
}

// ConfigHash identifies a set-up of controllers: the given builds, with the user's network settings.
func (s ClusterInfo) ConfigHash(builds ...string) string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, builds, s.ProxyEnv, s.ExtraCAs)))
}

// ConfigurePod suits a controller's pod to a test cluster, and gives it the user's proxy and CAs.
func (s ClusterInfo) ConfigurePod(pod *corev1.PodTemplateSpec, configHash string) {
	metav1.SetMetaDataAnnotation(&pod.ObjectMeta, kube.BuildAnnotation, configHash)
	pod.Spec.TerminationGracePeriodSeconds = ptr.To[int64](1)
	pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: extraCAs, VolumeSource: corev1.VolumeSource{
		ConfigMap: &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: extraCAs}},
	}})
	for i := range pod.Spec.Containers {
		container := &pod.Spec.Containers[i]
		container.ImagePullPolicy = corev1.PullIfNotPresent
		container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMount{Name: extraCAs, MountPath: "/etc/seatrial/cas", ReadOnly: true})
		SetEnv(container, corev1.EnvVar{Name: "SSL_CERT_DIR", Value: "/etc/ssl/certs:/etc/seatrial/cas"})
		// Trades memory for processor time, which a test cluster is short of.
		SetEnv(container, corev1.EnvVar{Name: "GOGC", Value: "300"})
		SetEnv(container, s.ProxyEnv...)
		// A busy machine must not get a controller restarted, or taken for dead, in the middle of a step.
		container.LivenessProbe = nil
		if probe := container.ReadinessProbe; probe != nil {
			probe.InitialDelaySeconds, probe.PeriodSeconds, probe.TimeoutSeconds, probe.FailureThreshold = 0, 1, 5, 4
		}
	}
}

// SetEnv sets variables of a container, replacing any of the same names.
func SetEnv(container *corev1.Container, variables ...corev1.EnvVar) {
	for _, variable := range variables {
		others := slices.DeleteFunc(container.Env, func(v corev1.EnvVar) bool { return v.Name == variable.Name })
		container.Env = append(others, variable) //nolint:gocritic // others shares container.Env's array
	}
}
