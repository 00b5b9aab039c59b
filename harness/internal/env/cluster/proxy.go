package cluster

import (
	"cmp"
	"os"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// ProxyEnv returns this process's proxy settings for a controller's pod, in upper and lower case,
// with the cluster's own addresses exempt. It is nil if no proxy is set.
//
// A bare Service name cannot be exempted by a pattern. Argo CD's are listed; call others by a name that ends in .svc.
func (c *Cluster) ProxyEnv() []corev1.EnvVar {
	var env []corev1.EnvVar
	set := func(name, value string) {
		env = append(env, corev1.EnvVar{Name: name, Value: value}, corev1.EnvVar{Name: strings.ToLower(name), Value: value})
	}
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY"} {
		if proxy := eitherCase(name); proxy != "" {
			set(name, proxy)
		}
	}
	if env == nil {
		return nil
	}
	exempt := []string{
		eitherCase("NO_PROXY"),
		"localhost", "127.0.0.1", serviceRange, podRange, c.node(), c.record.NodeIP,
		".svc", ".cluster.local", ".cluster.local.", "kubernetes", "kubernetes.default", "argocd-repo-server", "argocd-redis",
	}
	set("NO_PROXY", strings.Join(slices.DeleteFunc(exempt, func(host string) bool { return host == "" }), ","))
	return env
}

func eitherCase(name string) string {
	return cmp.Or(os.Getenv(name), os.Getenv(strings.ToLower(name)))
}
