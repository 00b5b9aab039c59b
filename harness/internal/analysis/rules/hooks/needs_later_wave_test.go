package hooks_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis/analysistest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
)

const laterWave = "needs-later-wave"

func syncing(t *testing.T, objects ...string) *analysistest.Builder {
	return analysistest.Step(t, result.Install, chart(objects...)).UnderArgoCD()
}

func TestAWorkloadNeedsAnObjectOfALaterWave(t *testing.T) {
	step := func(annotations string) *analysistest.Builder {
		return stuck(lacking(syncing(t, withPods("Deployment/app", "", readsSecret), object("Secret/db", annotations, "")), "Deployment/app", "Secret/db"))
	}
	expect(t, step(wave(1)).Findings()).To(reports("Secret/db (templates/all.yaml) in sync wave 1", `sync-wave: "0" on Secret/db`))
	expect(t, step(`helm.sh/hook-weight: "5"`).Findings()).To(reports("sync wave 5 by its helm.sh/hook-weight", ""))
	expect(t, step(wave(0)).Findings(laterWave)).To(BeEmpty())
	underHelm := step(wave(1))
	underHelm.Order.ByWave = false
	expect(t, underHelm.Findings(laterWave)).To(BeEmpty())
}

func TestAWorkloadNeedsWhatAJobOfALaterWaveWrites(t *testing.T) {
	step := func(argument string) *analysistest.Builder {
		b := syncing(t, withPods("Deployment/app", "", readsSecret), withPods("Job/issue", wave(1), "containers: [{name: main, args: ["+argument+"]}]"), defaultMayEdit())
		return stuck(lacking(b, "Deployment/app", "Secret/db"))
	}
	expect(t, step("--secret=db").Findings()).To(reports("Job/issue is given that name", `sync-wave: "2" on Deployment/app`))
	expect(t, step("--secret=tls").Findings(laterWave)).To(BeEmpty())
}

func TestAPodWaitsForAServiceOrAJobOfALaterWave(t *testing.T) {
	step := func(command string, others ...string) *analysistest.Builder {
		b := syncing(t, append(others, withPods("Deployment/app", "", "initContainers: [{name: first, args: ['"+command+"']}], "+works))...)
		return stuck(b.Created("Deployment/app").UnreadyPod("Deployment/app", state.Container{Name: "first", Init: true, Running: true}))
	}
	const dials, awaits = "until nc -z db 5432; do :; done", "kubectl wait job/migrate"
	expect(t, step(dials, database(wave(3))).Findings(laterWave, "init-blocked")).To(reports("needs Service/db", `sync-wave: "4" on Deployment/app`))
	expect(t, step(dials, database("")).Findings(laterWave)).To(BeEmpty())
	expect(t, step("configure db:5432", database(wave(3))).Findings(laterWave)).To(BeEmpty())

	job := withPods("Job/migrate", wave(1), works)
	expect(t, step(awaits, job).Findings(laterWave, "init-blocked")).To(reports("waits for Job/migrate", `sync-wave: "2" on Deployment/app`))
	expect(t, step("rake migrate", job).Findings(laterWave)).To(BeEmpty())
}

func TestAClaimWaitsForAPodOfALaterWave(t *testing.T) {
	step := func(annotations string) *analysistest.Builder {
		const claim = "PersistentVolumeClaim/data"
		b := syncing(t, object(claim, annotations, ""), withPods("Deployment/app", "", "volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]"))
		return stuck(b.Created(claim).With(claim, func(o *state.Object) { o.Awaits = state.Volume }))
	}
	expect(t, step(wave(-1)).Findings()).To(reports("no pod uses it yet", `sync-wave: "0" on PersistentVolumeClaim/data`))
	expect(t, step("").Findings(laterWave)).To(BeEmpty())
	expect(t, step(wave(-1)).Warned("PersistentVolumeClaim/data", "", "ProvisioningFailed", "no such class").Findings(laterWave)).To(BeEmpty())
}

func TestAWorkloadNeedsAKeyThatALaterWaveAdds(t *testing.T) {
	step := func(data string) *analysistest.Builder {
		app := withPods("Deployment/app", "", "containers: [{name: main, env: [{name: U, valueFrom: {secretKeyRef: {name: db, key: url}}}]}]")
		b := analysistest.Step(t, result.Upgrade, chart(app, object("Secret/db", wave(1), data))).UnderArgoCD().Previously(chart(app, object("Secret/db", "", "")))
		return stuck(b.UnreadyPod("Deployment/app", state.Container{Name: "main", Blocked: "CreateContainerConfigError", Message: "couldn't find key url in Secret shop/db"}))
	}
	expect(t, step("stringData: {url: x}").Findings(laterWave, "missing-key")).To(reports("has yet to add to Secret/db", `sync-wave: "0" on Secret/db`))
	expect(t, step("stringData: {uri: x}").Findings(laterWave)).To(BeEmpty())
}
