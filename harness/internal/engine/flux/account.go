package flux

import (
	"context"
	"errors"
	"fmt"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/kube"
)

// account is a ServiceAccount that may do anything: in the cluster, or if confined in its target namespace.
type account struct {
	home, name, target string
	confined           bool
}

func (a account) binding() string { return "seatrial-flux-" + a.name }

func (a account) objects() []runtime.Object {
	own := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: a.name}}
	role := rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: "cluster-admin"}
	subjects := []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Name: a.name, Namespace: a.home}}
	if a.confined {
		return []runtime.Object{own, &rbacv1.RoleBinding{ObjectMeta: metav1.ObjectMeta{Name: a.binding(), Namespace: a.target}, RoleRef: role, Subjects: subjects}}
	}
	return []runtime.Object{own, &rbacv1.ClusterRoleBinding{ObjectMeta: metav1.ObjectMeta{Name: a.binding()}, RoleRef: role, Subjects: subjects}}
}

// revoke returns once the API server refuses the account.
func (a account) revoke(ctx context.Context, client *kube.Client) error {
	remove := client.Typed.RbacV1().ClusterRoleBindings().Delete
	if a.confined {
		remove = client.Typed.RbacV1().RoleBindings(a.target).Delete
	}
	if err := remove(ctx, a.binding(), metav1.DeleteOptions{}); kube.IgnoreNotFound(err) != nil {
		return err
	}
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User:               fmt.Sprintf("system:serviceaccount:%s:%s", a.home, a.name),
		ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: "create", Resource: "secrets", Namespace: a.target},
	}}
	return kube.Retry(ctx, engine.EndGrace, func(ctx context.Context) error {
		answer, err := client.Typed.AuthorizationV1().SubjectAccessReviews().Create(ctx, review, metav1.CreateOptions{})
		if err == nil && answer.Status.Allowed {
			return errors.New("helm-controller can still write")
		}
		return err
	})
}
