package facts

import (
	"cmp"
	"slices"
	"time"

	"github.com/robfig/cron/v3"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/timeline"
)

// CronRuns is how a CronJob of a live release has been doing.
type CronRuns struct {
	manifest.Object
	Spec batchv1.CronJobSpec
	// Succeeded is when it last did, if HasSucceeded.
	Succeeded    float64
	HasSucceeded bool
	// Failed is its latest ended Job, if that failed and was made from the present template. FailedPod is that Job's last pod, if one is left.
	Failed, FailedPod state.Object
	// Active is its oldest Job that has not ended, which began at ActiveSince.
	Active      state.Object
	ActiveSince float64
	// Skips marks one that has let several of its times pass since Scheduled, when it last started a Job or was changed.
	Skips     bool
	Scheduled float64
}

// RanOutOfTime reports whether Failed was ended by its activeDeadlineSeconds.
func (r CronRuns) RanOutOfTime() bool {
	return r.Failed.Job.Reason == batchv1.JobReasonDeadlineExceeded
}

// WaitsForActive reports whether Active keeps other runs from starting.
func (r CronRuns) WaitsForActive() bool {
	return r.Active.Ref != "" && r.Spec.ConcurrencyPolicy == batchv1.ForbidConcurrent
}

// CronJobs leaves out those that are suspended.
func (e Step) CronJobs() []CronRuns {
	return once(e, "cron jobs", func() (all []CronRuns) {
		for _, o := range e.standing() {
			if cronJob, is := storedAs[batchv1.CronJob](e, o.Ref, "CronJob"); is && !ptr.Deref(cronJob.Spec.Suspend, false) {
				all = append(all, e.runsOf(o, cronJob))
			}
		}
		return all
	})
}

func (e Step) runsOf(o manifest.Object, cronJob batchv1.CronJob) CronRuns {
	runs := CronRuns{Object: o, Spec: cronJob.Spec}
	if last := cronJob.Status.LastSuccessfulTime; last != nil {
		runs.Succeeded, runs.HasSucceeded = e.secondOf(last.Time), true
	}
	var ended state.Object
	for _, job := range e.oldestFirst(lists.Filter(e.Live, func(job state.Object) bool { return job.Job != nil && job.Owner == o.Ref })) {
		if job.Job.Ending != "" {
			ended = job
		} else if runs.Active.Ref == "" {
			runs.Active = job
			runs.ActiveSince, _ = e.createdAt(job.Ref)
		}
	}
	// The history may keep no Job that succeeded.
	if failed, has := e.latest(ended.Ref, timeline.Failed); has && (!runs.HasSucceeded || runs.Succeeded < failed) && e.isOfTemplate(ended.Ref, o.Ref) {
		runs.Failed = ended
		for _, pod := range e.oldestFirst(e.podsOf(o.Ref)) {
			if e.isControlledBy(pod.Ref, ended.Ref) {
				runs.FailedPod = pod
			}
		}
	}
	since := cronJob.CreationTimestamp.Time
	if last := cronJob.Status.LastScheduleTime; last != nil {
		since = last.Time
	}
	// It may have been suspended, or on another schedule, until its last change.
	for _, entry := range cronJob.ManagedFields {
		if entry.Subresource == "" && entry.Time != nil && entry.Time.After(since) {
			since = entry.Time.Time
		}
	}
	runs.Scheduled, runs.Skips = e.secondOf(since), hasPassedTwice(cronJob.Spec, since, e.clock())
	return runs
}

func (e Step) oldestFirst(objects state.Snapshot) state.Snapshot {
	return slices.SortedStableFunc(slices.Values(objects), func(a, b state.Object) int {
		first, _ := e.createdAt(a.Ref)
		second, _ := e.createdAt(b.Ref)
		return cmp.Compare(first, second)
	})
}

// isOfTemplate holds unless the CronJob's containers or volumes have changed since it made the Job.
func (e Step) isOfTemplate(job, cronJob timeline.Ref) bool {
	podOf := func(ref timeline.Ref) manifest.Fields {
		return manifest.FieldsOf(map[string]any{"spec": e.asLive(ref).PodTemplate()["spec"]})
	}
	return len(podOf(cronJob).Drifted(podOf(job))) == 0
}

// hasPassedTwice holds if two of the schedule's times lie between the moments, and the controller has had time to act on both.
func hasPassedTwice(spec batchv1.CronJobSpec, since, now time.Time) bool {
	const reaction = 10 * time.Second
	schedule, err := cron.ParseStandard(spec.Schedule)
	// With no zone of its own it runs in the controller's, which is nearly always UTC.
	zone, zoneErr := time.LoadLocation(ptr.Deref(spec.TimeZone, "UTC"))
	if err != nil || zoneErr != nil {
		return false
	}
	// A schedule that never comes, such as February 31, has the zero time.
	first := schedule.Next(since.In(zone))
	if first.IsZero() {
		return false
	}
	second := schedule.Next(first)
	if spec.TimeZone == nil && second.Sub(first) > time.Hour {
		now = now.Add(-24 * time.Hour) // in case it is not
	}
	return !second.IsZero() && second.Add(reaction).Before(now)
}
