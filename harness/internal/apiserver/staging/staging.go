//go:build staging

// Package staging keeps go mod tidy from dropping the staging modules of Kubernetes that nothing else imports. It is never built.
//
// k8s.io/kubernetes requires each at v0.0.0, which does not exist. Our go.mod requires a real version instead, and so needs no replace.
// Nothing imports this package, so a module that imports ours does not download them.
package staging

import (
	_ "k8s.io/cluster-bootstrap"
	_ "k8s.io/code-generator/pkg/util"
	_ "k8s.io/cri-api"
	_ "k8s.io/cri-client/pkg/util"
	_ "k8s.io/cri-streaming"
	_ "k8s.io/csi-translation-lib"
	_ "k8s.io/externaljwt"
	_ "k8s.io/kms"
	_ "k8s.io/mount-utils"
	_ "k8s.io/sample-apiserver/pkg/apis/wardle"
)
