package facts

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestARefusalIsReadFromAnEnginesMessage(t *testing.T) {
	for message, want := range map[string]Refusals{
		"job failed: BackoffLimitExceeded":                   nil,
		`Job.batch "a" is invalid: spec: field is immutable`: {{Reason: RefusedInvalid}, {Reason: RefusedImmutable}},
		`conflict with "hpa" using apps/v1: .spec.replicas`:  {{Reason: RefusedConflict, By: "hpa", Field: "spec.replicas"}},
		`no matches for kind \"Backup\" in version`: {
			{Reason: RefusedInvalid}, {Reason: RefusedUnknownKind, Kind: "Backup"},
		},
		"could not find my-corp.test/Backup for requested resource":     {{Reason: RefusedUnknownKind, Kind: "Backup"}},
		"CRD/backups.a.test: CRD is not established":                    {{Reason: RefusedNotEstablished, Name: "backups.a.test"}},
		`failed calling webhook "a": EOF; failed calling webhook "a"`:   {{Reason: RefusedWebhookFailed, By: "a"}},
		`admission webhook "a" denied the request`:                      {{Reason: RefusedByWebhook, By: "a"}},
		"ValidatingAdmissionPolicy 'a' with binding 'b' denied request": {{Reason: RefusedByPolicy, By: "a"}},
		"create: failed to create: Request entity too large":            {{Reason: RefusedInvalid}, {Reason: RefusedReleaseSize}},
		"another operation (install/upgrade/rollback) is in progress":   {{Reason: RefusedInProgress}},
		`jobs.batch "a" already exists`:                                 {{Reason: RefusedExists, Name: "a"}},
		"already registered id: Secret.v1.[noGrp]/a.b.[noNs]": {
			{Reason: RefusedInvalid}, {Reason: RefusedDuplicate, Kind: "Secret", Name: "a.b"},
		},
		`Secret "a" in namespace "b" exists and cannot be imported into the current release: invalid ownership metadata`: {
			{Reason: RefusedOwnership, Kind: "Secret", Name: "a"},
		},
	} {
		NewWithT(t).Expect(Of(Evidence{Message: message}).Refusals()).To(Equal(want), message)
	}
}

func TestAFieldInConflictIsAPathOfTheObject(t *testing.T) {
	conflict := Refusal{Field: `spec.containers[name=\"app\"].env[name="A"].value`}
	NewWithT(t).Expect(conflict.Path()).To(Equal("spec.containers[app].env[A].value"))
}
