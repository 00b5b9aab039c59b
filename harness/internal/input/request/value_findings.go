package request

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules/apply"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/input/origins"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/input/trial"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/render"
	"github.com/seatrial/seatrial/harness/internal/render/valuemap"
	"github.com/seatrial/seatrial/harness/result"
)

// valueReview brings a trial's values into its findings. It does no work for a trial with neither values nor findings.
type valueReview struct {
	request *Prepared
	trial   Trial
	values  *valuemap.Map
	// tree has the values, and earlier those of the release that is upgraded, if there is one.
	tree, earlier map[string]any
	// given are the user's layers, and all has the defaults below them.
	given, all func() origins.Layers
	// unread is shared by the engines that are given the same values.
	unread func() []result.Finding
}

// reviewValues takes a trial whose script is complete, and that has been vetted.
func (c *Prepared) reviewValues(t *Trial, ci map[string]any) {
	first := slices.IndexFunc(t.Script.Steps, func(step script.Step) bool { return step.Action.ByEngine() && t.isOwn(step) })
	if c.isVaried || first < 0 {
		return
	}
	tree, _ := t.Script.Steps[first].Values.Tree() // the script has encoded them
	r := &valueReview{request: c, trial: *t, values: valuemap.New(t.subject.chart, tree), tree: tree}
	if install, isUpgraded := lists.First(t.Script.Steps, func(step script.Step) bool { return step.Earlier }); isUpgraded {
		r.earlier, _ = install.Values.Tree()
	}
	r.given = sync.OnceValue(func() origins.Layers { return c.givenLayers(r.trial, ci) })
	r.all = sync.OnceValue(func() origins.Layers { return slices.Concat(c.defaultLayers(r.trial), r.given()) })
	r.unread = sync.OnceValue(r.findUnread)
	for _, other := range slices.Backward(c.reviews) {
		if other.trial.subject.name != t.subject.name {
			break
		} else if other.trial.Group == t.Group && other.trial.subject == t.subject {
			r.values, r.unread = other.values, other.unread
		}
	}
	t.reviewer.values, c.reviews = r, append(c.reviews, r)
}

// isOwn holds for a step with the chart under test, and not an earlier one.
func (t Trial) isOwn(step script.Step) bool {
	return step.Chart != nil && !step.Earlier && step.Chart.SameButVersion(t.subject.chart)
}

// complete tells of the unread values in the fresh install alone, since every run that upgrades has one beside it, or else in a plan's change.
func (r *valueReview) complete(run *result.Run, install *result.Step) {
	if run.Skipped != "" || run.Error != "" {
		return
	}
	r.pointAtValues(run)
	if d := r.trial.subject.defined; d != nil {
		r.pointAtDefinitions(run)
		if d.retires {
			return
		}
	}
	if (r.trial.subject.origin == "" || r.request.Request.Plans) && len(r.unread()) > 0 {
		install.Findings = slices.Concat(install.Findings, r.unread())
		slices.SortStableFunc(install.Findings, func(a, b result.Finding) int { return a.Severity.Compare(b.Severity) })
	}
}

// pointAtValues gives each finding the values that decide it.
func (r *valueReview) pointAtValues(run *result.Run) {
	for i, step := range r.trial.Script.On(r.trial.Choice.ID).Steps {
		// After a rollback, the values are the earlier ones again.
		if step.Action == result.Rollback && r.trial.subject.earlier != nil {
			return
		}
		if i >= len(run.Steps) || !step.Action.ByEngine() || !r.trial.isOwn(step) {
			continue
		}
		for at, finding := range run.Steps[i].Findings {
			if len(finding.Values) > 0 || finding.Earlier {
				continue
			}
			places := r.behind(finding, step)
			if step.Reuses != nil && r.trial.subject.earlier != nil {
				places = lists.Filter(places, func(place result.ValueLocation) bool { return !place.Default }) // the earlier chart's hold
			}
			run.Steps[i].Findings[at].Values = places
		}
	}
}

func (r *valueReview) behind(finding result.Finding, step script.Step) []result.ValueLocation {
	if r.trial.Refusal != nil && finding.ID == r.trial.Refusal.ID {
		if broken, isBroken := errors.AsType[*chart.BrokenValues](r.installOf(step).CheckSchema()); isBroken {
			return r.locate(lists.Map(broken.Keys, func(keys []string) chart.Address { return chart.AddressOf(keys...) }))
		}
	}
	var sources []valuemap.Source
	current := lists.Filter(finding.Locations, func(l result.Location) bool { return !l.Earlier })
	for _, lines := range lists.Group(current, func(l result.Location) string { return string(l.Object) + " " + l.Field }) {
		if lines[0].Object == "" {
			sources = append(sources, r.values.OfLines(lines...)...)
		} else if lines[0].Field == "" && len(r.given()) == 0 {
			continue // only a given value switches
		} else if object, isKnown := r.rendered(lines[0], step); isKnown {
			sources = append(sources, r.values.OfField(object, lines[0].Field, lines...)...)
		}
	}
	byRole := map[valuemap.Role][]chart.Address{}
	for _, source := range sources {
		byRole[source.Role] = append(byRole[source.Role], source.Address)
	}
	return lists.Unique(r.locate(byRole[valuemap.Fills]), r.locate(byRole[valuemap.Switches]))
}

// rendered takes the object from a first install, which Prepare has rendered, or else from the step's own revision.
func (r *valueReview) rendered(at result.Location, step script.Step) (manifest.Object, bool) {
	renderer := r.installOf(step)
	for _, renderer.Revision = range lists.Unique([]int{1, step.Revision}) {
		objects, _ := renderer.Draw(0) // what only a cluster can render stays without values
		if object, found := lists.First(objects, func(o manifest.Object) bool { return manifest.Short(o.Ref) == manifest.Short(at.Object) }); found {
			return object, true
		}
	}
	return manifest.Object{}, false
}

// installOf takes the chart without the raised version of an upgrade, so that the rendering is in the cache.
func (r *valueReview) installOf(step script.Step) render.Renderer {
	release := r.trial.Script.ReleaseOf(step, r.trial.Script.Namespace)
	release.Chart = r.trial.subject.chart
	return trial.FirstInstall(step.EngineOr(r.trial.Choice.ID), release, r.request.Cluster)
}

// locate puts the user's own values first.
func (r *valueReview) locate(addresses []chart.Address) []result.ValueLocation {
	var changed, given, defaults []result.ValueLocation
	for _, address := range addresses {
		switch origin, isSet := r.all().Find(address); {
		case !isSet || len(address) == 0:
		case origin.Default:
			defaults = append(defaults, origin.ValueLocation)
		case r.isChanged(address):
			origin.Changed = true
			changed = append(changed, origin.ValueLocation)
		default:
			given = append(given, origin.ValueLocation)
		}
	}
	return lists.Unique(changed, given, defaults)
}

// isChanged holds for a value of the user's that the upgrade brings.
func (r *valueReview) isChanged(address chart.Address) bool {
	if r.earlier == nil {
		return false
	}
	old, _ := address.In(r.earlier)
	own, _ := address.In(r.tree)
	return !reflect.DeepEqual(old, own)
}

// isNewlyUnread is false in a plan for a value that did nothing before the change either.
func (r *valueReview) isNewlyUnread(address chart.Address) bool {
	s := r.trial.subject
	return !r.request.Request.Plans || s.earlier == nil || s.live != nil || r.isChanged(address) || valuemap.New(s.earlier, r.earlier).Reads(address)
}

// pointAtDefinitions adds the lines of a GitOps repository that bear on each finding. Those that have changed come first.
func (r *valueReview) pointAtDefinitions(run *result.Run) {
	d := r.trial.subject.defined
	isChanged := func(place result.ValueLocation) bool { return place.Changed }
	for _, step := range run.Steps {
		for i, f := range step.Findings {
			if f.Earlier {
				continue
			}
			places := slices.Clone(f.Values)
			for _, ref := range f.Objects {
				if place, isBeside := d.beside[manifest.Short(ref)]; isBeside {
					places = append(places, place)
				}
			}
			if d.changedAt != nil && !slices.ContainsFunc(places, isChanged) {
				places = append(places, *d.changedAt)
			}
			step.Findings[i].Values = lists.Unique(lists.Filter(places, isChanged), places)
		}
	}
}

func (r *valueReview) findUnread() []result.Finding {
	type unread struct {
		address chart.Address
		place   result.ValueLocation
	}
	var all []unread
	for _, address := range r.values.Unread() {
		if origin, isSet := r.given().Find(address); isSet && !r.servesAlias(origin) && !r.servesOtherChart(address, origin) && r.isNewlyUnread(address) {
			all = append(all, unread{address, origin.ValueLocation})
		}
	}
	// One key in many items of a list is one mistake, and so is one line that aliases repeat.
	mistakes := lists.Group(all, func(u unread) string {
		if slices.ContainsFunc(u.address, func(hop chart.Hop) bool { return hop.IsItem }) {
			return fmt.Sprint(lists.Map(u.address, func(hop chart.Hop) string { return hop.Key }))
		} else if u.place.Line > 0 {
			return fmt.Sprint(u.place.File, u.place.Line, u.address[len(u.address)-1])
		}
		return u.place.Key
	})
	return append(r.findUnnested(), lists.Map(mistakes, func(alike []unread) result.Finding {
		address := alike[0].address
		return apply.UnreadKey{
			Places: lists.Map(alike, func(u unread) result.ValueLocation { return u.place }),
			Meant:  r.values.Meant(address).String(), Siblings: r.values.Siblings(address), IsDefault: r.values.IsDefault(address),
		}.Finding()
	})...)
}

// findUnnested is for a wrapper chart, whose values.yaml is where its user sets the subchart's values.
func (r *valueReview) findUnnested() (found []result.Finding) {
	if r.request.Request.Plans {
		return nil
	}
	for _, meant := range r.values.Unnested() {
		origin, isSet := r.all().Find(meant[1:])
		// A key that is set in both places has its effect.
		_, isNested := meant.In(r.trial.subject.chart.Members()[0].Defaults)
		if isSet && origin.Default && !origin.Packed && !isNested && !r.servesAlias(origin) {
			found = append(found, apply.UnreadKey{Places: []result.ValueLocation{origin.ValueLocation}, Meant: meant.String()}.Finding())
		}
	}
	return found
}

// servesAlias holds for a key that is there for its anchors, or whose line is also read under another key.
func (r *valueReview) servesAlias(origin origins.Origin) bool {
	return origin.HoldsAnchor() || slices.ContainsFunc(origin.Copies(), r.values.Reads)
}

// servesOtherChart holds for a key that several charts are given, if one reads it. Under --changed, that one may have been left out.
func (r *valueReview) servesOtherChart(address chart.Address, origin origins.Origin) bool {
	return origin.Shared && r.request.Request.Changed || slices.ContainsFunc(r.request.reviews, func(other *valueReview) bool {
		if other.trial.subject.chart.Digest == r.trial.subject.chart.Digest {
			return false
		}
		same, isSet := other.given().Find(address)
		return isSet && same.ValueLocation == origin.ValueLocation && !same.Packed && other.values.Reads(address)
	})
}

// UnreadDefaults names the keys of a chart's own values.yaml that have no effect, as findings that the config may have accepted.
func (c *Prepared) UnreadDefaults(t Trial) []result.Finding {
	r := t.reviewer.values
	if r == nil {
		return nil
	}
	var places []result.ValueLocation
	defaults := c.defaultLayers(t)
	for _, address := range r.values.UnreadDefaults() {
		if origin, isSet := defaults.Find(address); isSet && !r.servesAlias(origin) {
			places = append(places, origin.ValueLocation)
		}
	}
	if len(places) == 0 {
		return nil
	}
	slices.SortStableFunc(places, func(a, b result.ValueLocation) int { return a.Line - b.Line })
	finding := apply.UnreadDefaults(places)
	finding.Accepted = acceptance(t.reviewer.rules, finding)
	return []result.Finding{finding}
}
